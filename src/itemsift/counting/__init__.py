"""The only code that touches records during a search."""
