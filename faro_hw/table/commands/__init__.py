"""Carrying out operators' commands."""
