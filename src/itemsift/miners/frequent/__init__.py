"""Frequent itemsets, and the smaller families that stand for them."""
