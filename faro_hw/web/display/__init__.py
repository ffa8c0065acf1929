"""The server side of the players' display."""
