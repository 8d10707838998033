"""Tests and measures of itemsets, from their counts."""
