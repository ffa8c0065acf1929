"""Settling a file of bets on given cards, with no book and no limits."""
