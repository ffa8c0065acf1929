"""What the log holds, the state computed from it, and the public view of both. No I/O."""
