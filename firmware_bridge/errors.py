"""Errors whose messages are written for the user."""

from faro_common.errors import InputError


class BoxError(InputError):
    """The box cannot be used. The message names the cause and the next step."""
