"""Compiled loops: arrays in, arrays out. The only package that imports Numba.

docs/architecture.md says which modules serve which part of the package.
"""
