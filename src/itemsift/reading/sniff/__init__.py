"""Deciding how a source is to be read."""
