"""Settling what the tests on a data set allow for, and saying so."""
