"""The loop that turns input from the camera, the box and operators into logged records."""
