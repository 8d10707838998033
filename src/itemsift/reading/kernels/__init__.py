"""The compiled loops that cut text into items."""
