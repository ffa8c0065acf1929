"""The rules of faro. No clock, and no I/O but reading the presets in `settings`."""
