"""Support bands: count the informative itemsets, and infer the rest."""
