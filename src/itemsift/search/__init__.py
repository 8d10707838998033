"""The levelwise search that every miner shares."""
