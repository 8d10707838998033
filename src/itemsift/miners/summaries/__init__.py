"""Small sets of itemsets that describe the data together: KRIMP and MTV."""
