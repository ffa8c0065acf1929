"""Errors whose messages are written for the user."""

from faro_common.errors import InputError


class VisionError(InputError):
    """A camera, picture or deck cannot be used. The message names the cause and the next step."""


class CameraLost(VisionError):
    """A camera that was giving frames has been unplugged or has stalled."""
