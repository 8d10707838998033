"""Records and their items."""
