"""Naming the card in a straightened picture of its face."""
