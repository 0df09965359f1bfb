"""The error that every layer raises for bad input."""


class InputError(Exception):
    """Something the user can correct. The message is one line that names the input and the cause."""
