"""Tail probabilities, in logarithms."""
