"""Finding the corners of the pack's top card."""
