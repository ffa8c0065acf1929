"""The running table: its settings, and joining and supervising its parts."""
