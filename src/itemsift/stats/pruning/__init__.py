"""What lets a search skip itemsets: bounds on supersets, and screens before the exact test."""
