"""`faro-hw audit`: the commands on the log."""
