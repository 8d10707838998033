"""How kernels are compiled, and the structures that all of them share."""
