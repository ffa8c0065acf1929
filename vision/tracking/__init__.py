"""Observations of the pack, and the state machine that follows them."""
