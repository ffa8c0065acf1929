"""Writing and reading the signed log and its bundles."""
