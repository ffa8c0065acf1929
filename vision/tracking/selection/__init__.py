"""Choosing which of the cards and windows in view is the pack."""
