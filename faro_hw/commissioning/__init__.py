"""Setting up and troubleshooting a table: settings, the service, checks and recordings."""
