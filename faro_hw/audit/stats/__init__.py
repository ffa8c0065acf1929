"""Testing logged deals against honest shuffles."""
