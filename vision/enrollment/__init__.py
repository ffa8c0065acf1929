"""Making a deck file from a pass through the box, or from a folder."""
