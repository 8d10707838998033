"""`drivers`: the rules that best account for one outcome."""
