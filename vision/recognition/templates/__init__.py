"""The reader of an enrolled pack."""
