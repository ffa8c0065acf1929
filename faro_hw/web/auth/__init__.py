"""Operators, sessions, and the checks on each console request."""
