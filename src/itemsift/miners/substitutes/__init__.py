"""`substitutes`: pairs that occur together less often than chance."""
