"""Drawn packs and rendered tables: for the demo, for tests and to train on."""
