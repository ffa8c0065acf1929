"""Training the three shipped networks."""
