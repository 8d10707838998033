"""OPUS Miner: the top k self-sufficient itemsets, and why any other was left out."""
