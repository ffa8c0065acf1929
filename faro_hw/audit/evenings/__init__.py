"""Evenings: reading them from logs, their figures, and totals over many."""
