"""Threads, limits and progress: what keeps a long search in hand."""
