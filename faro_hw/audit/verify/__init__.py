"""Checking a log or a bundle."""
