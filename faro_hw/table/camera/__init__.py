"""The table's camera: its thread, its set-up, and what is saved about it."""
