"""All that flow does differently for Go and for Python. Each has a folder, with its `Language` in `__init__.py`."""

from importlib import import_module

from kubeheft._flow.languages.language import Language


def language_named(name: str) -> Language:
    language: Language = import_module(f"{__name__}.{name}").LANGUAGE
    return language
