"""The built-in reader, for ordinary packs."""
