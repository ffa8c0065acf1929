"""Training the two networks that find the pack and watch it."""
