"""What the log stores. docs/audit-format.md describes it; a released version never changes."""
