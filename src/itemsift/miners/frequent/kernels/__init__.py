"""The compiled loops behind the kinds of frequent itemsets."""
