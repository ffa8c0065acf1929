"""Playing cards drawn from scratch, for the simulated table and for training."""
