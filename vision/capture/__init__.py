"""Cameras and their controls, streams, files, and the health of a frame."""
