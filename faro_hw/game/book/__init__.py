"""The bet book: players, balances and bets."""
