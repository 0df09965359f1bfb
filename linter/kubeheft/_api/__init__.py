"""The built-in Kubernetes resources, from tables that `python -m lab.api_tables` generates."""

import os
from collections.abc import Iterator, Mapping
from functools import cache
from typing import Literal

from msgspec import Struct


class ApiResource(Struct, frozen=True):
    group: str  # "" is the core group
    versions: tuple[str, ...]  # the preferred one first
    plural: str
    kind: str
    namespaced: bool
    short_names: tuple[str, ...]
    struct_bytes: int  # the size of its Go struct


class PythonMethod(Struct, frozen=True):
    """A generated method of the official client."""

    verb: Literal["list", "get"]
    plural: str
    group: str
    namespaced: bool  # it takes a namespace


def _rows(table: str) -> Iterator[list[str]]:
    with open(os.path.join(os.path.dirname(__file__), f"{table}.txt"), encoding="utf-8") as lines:
        next(lines)  # the heading
        for line in lines:
            yield ["" if cell == "-" else cell for cell in line.split()]


def _items(cell: str) -> tuple[str, ...]:
    return tuple(cell.split(",")) if cell else ()


RESOURCES: tuple[ApiResource, ...] = tuple(
    ApiResource(group, _items(versions), plural, kind, scope == "namespace", _items(short_names), int(size))
    for group, plural, kind, scope, versions, short_names, size in _rows("resources")
)

PYTHON_METHODS: Mapping[str, PythonMethod] = {
    name: PythonMethod("list" if name.startswith("list_") else "get", plural, group, scope == "namespace")
    for name, group, plural, scope in _rows("python_methods")
}


@cache
def find_resource(name: str, group: str | None = None) -> ApiResource | None:
    """Look a resource up by plural, kind, singular or short name, in any case. With no group, core comes first."""
    return next((each for each in _by_name().get(name.lower(), ()) if group in (None, each.group)), None)


def selectable_fields(resource: ApiResource) -> Mapping[str, int]:
    """The fields that a field selector may name, each with the first minor release that may accept it."""
    return _fields()[resource.group, resource.plural]


@cache
def _by_name() -> dict[str, list[ApiResource]]:
    index: dict[str, list[ApiResource]] = {}
    for resource in RESOURCES:
        for name in {resource.plural, resource.kind.lower(), *resource.short_names}:
            index.setdefault(name, []).append(resource)
    return index


@cache
def _fields() -> dict[tuple[str, str], dict[str, int]]:
    return {
        (group, plural): {name: int(since or 0) for name, _, since in (field.partition("@") for field in fields)}
        for group, plural, *fields in _rows("fields")
    }
