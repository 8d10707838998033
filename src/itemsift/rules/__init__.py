"""Association rules from any itemsets, and recommendations from rules."""
