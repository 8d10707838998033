"""Findings to look at: one page, saved as a report or served live, and plots for notebooks."""
