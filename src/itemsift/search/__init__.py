"""The size-by-size walk that every miner shares."""
