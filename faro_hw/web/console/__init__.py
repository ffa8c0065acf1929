"""The server side of the dealer's console."""
