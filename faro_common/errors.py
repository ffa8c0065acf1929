"""The one error that a user can put right."""


class InputError(ValueError):
    """The input or settings are wrong. The message names the cause, and the exit status is 2."""
