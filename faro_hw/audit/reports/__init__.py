"""Logged deals as text, HTML and CSV."""
