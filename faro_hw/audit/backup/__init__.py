"""Copying the log, and moving old pictures out of it."""
