"""What the log stores, by format version. A released version never changes."""
