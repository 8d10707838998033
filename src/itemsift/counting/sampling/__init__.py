"""Sums over records that were drawn in clusters, or with weights."""
