"""Finds the files that are installed beside the code."""

import os.path
from pathlib import Path

from kubeheft._errors import InputError

_PACKAGE = os.path.dirname(os.path.realpath(__file__))


def package_data(name: str, in_checkout: str | None = None) -> Path:
    """A file or folder in the package, or else at the top of the checkout that it runs from."""
    for path in (f"{_PACKAGE}/{name}", os.path.normpath(f"{_PACKAGE}/../../{in_checkout or name}")):
        if os.path.exists(path):
            return Path(path)
    raise InputError(f"this install of kubeheft is incomplete: {_PACKAGE}/{name} is missing; install it again")
