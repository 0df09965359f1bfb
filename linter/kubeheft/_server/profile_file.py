"""Reads a cluster profile."""

import difflib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from kubeheft._api import RESOURCES
from kubeheft._errors import InputError
from kubeheft._project.reading import Unreadable, parse_toml, read_stored
from kubeheft._server.cluster import Cluster, ResourceSize
from kubeheft._server.presets import DEFAULT_PRESET, preset
from kubeheft._server.resources import family_of, key_of, resource_of
from kubeheft._server.shapes import Shape, usual_shape
from kubeheft._server.sizes import parse_bytes
from kubeheft._server.versions import parse_kube_versions

SCHEMA = 2
_READABLE = (1, SCHEMA)  # the first has no shapes, and is otherwise the same
_LARGEST_FILE = 10_000_000
_LARGEST_NUMBER = 10**12


def read_profile(path: Path, name: str) -> Cluster:
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST_FILE:
            raise InputError("a cluster profile must be a regular file under 10 MB")
        return _cluster(parse_toml(read_stored(path)), name)
    except Unreadable as error:
        raise InputError(f"{name}: cannot read the cluster profile: {error.reason}") from None
    except OSError as error:
        raise InputError(f"{name}: cannot read the cluster profile: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(f"{name}: the cluster profile is not valid TOML: {error}") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _cluster(table: dict[str, Any], name: str) -> Cluster:
    if not table:
        raise InputError("the cluster profile is empty")
    if table.get("schema", SCHEMA) not in _READABLE:
        raise InputError(
            f"schema {table['schema']!r} is not one this kubeheft reads; write schema = {SCHEMA}, or upgrade"
        )
    _check_keys(table, ("schema", "kube_version", "nodes", "namespaces", "resources"), "")
    version = table.get("kube_version")
    if version is not None:
        if not isinstance(version, str):
            raise InputError('kube_version must be a string in quotes, such as "1.30"')
        parse_kube_versions(version)

    default = preset(DEFAULT_PRESET)
    entries = _entries(table.get("resources", {}))
    for key in ("nodes", "namespaces"):
        if key in table:
            entries.setdefault(key, {}).setdefault("count", round(_number(table[key], key)))
    collections = dict(default.collections)
    # Nodes and pods come first, as a count that is left out may follow theirs.
    for key in sorted(entries, key=lambda key: key not in ("nodes", "pods")):
        so_far = replace(default, collections=collections)
        collections[key] = _collection(key, entries[key], so_far.collection(resource_of(key)))
    nodes, namespaces = (int(_number(table.get(key, collections[key].count), key)) for key in ("nodes", "namespaces"))
    sized = {
        key
        for key, entry in entries.items()
        if entry.keys() & {"json_bytes", "stored_bytes"} or not collections[key].count
    }
    return replace(
        default,
        name=name,
        nodes=nodes,
        namespaces=namespaces,
        collections=collections,
        kube_version=version,
        sized=frozenset(sized),
    )


def _entries(resources: object) -> dict[str, dict[str, Any]]:
    if not isinstance(resources, dict):
        raise InputError("resources must be a table, such as [resources.pods]")
    entries = {}
    for name, entry in resources.items():
        if not isinstance(entry, dict):
            raise InputError(f"resources.{name!r} must be a table with count and json_bytes")
        if any(isinstance(value, dict) and key != "shape" for key, value in entry.items()):
            raise InputError(f'a resource name with dots needs quotes: [resources."plural.group"], at {name!r}')
        resource = resource_of(name)
        if not name.isprintable() or (resource.group is None and family_of(resource) == "custom"):
            hint = _near(name, (each.plural for each in RESOURCES)) or '; name a custom resource "plural.group"'
            raise InputError(f"unknown resource {name!r}{hint}")
        if key_of(resource) in entries:
            raise InputError(f"resource {name!r} is given twice")
        entries[key_of(resource)] = entry
    return entries


def _collection(name: str, entry: dict[str, Any], default: ResourceSize) -> ResourceSize:
    where = f"resources.{name}."
    _check_keys(entry, ResourceSize.__struct_fields__, where)
    fields = entry.get("selectable_fields", [])
    if not isinstance(fields, list) or not all(isinstance(field, str) for field in fields):
        raise InputError(f'{where}selectable_fields must be a list of strings, such as ["spec.nodeName"]')
    exact = {key: _number(entry[key], where + key) for key in entry if key not in ("selectable_fields", "shape")}
    given = {key: round(value) for key, value in exact.items()}
    # One size alone gives the other, at the ratio that is usual for the kind.
    ratio = default.stored_bytes / default.json_bytes
    json_bytes = given.get("json_bytes", round(given.get("stored_bytes", default.stored_bytes) / ratio))
    stored_bytes = given.get("stored_bytes", round(json_bytes * ratio))
    selectable = tuple(field.removeprefix(".") for field in fields)
    shape = _shape(entry["shape"], usual_shape(resource_of(name), json_bytes), where) if "shape" in entry else None
    return ResourceSize(
        given.get("count", default.count), json_bytes, stored_bytes, selectable, exact.get("changes_per_hour"), shape
    )


def _shape(table: object, usual: Shape, where: str) -> Shape:
    if not isinstance(table, dict):
        raise InputError(f"{where}shape must be a table, such as {{ metadata_bytes = 900 }}")
    _check_keys(table, Shape.__struct_fields__, f"{where}shape.")
    return replace(usual, **{key: _number(value, f"{where}shape.{key}") for key, value in table.items()})


def _number(value: object, key: str) -> float:
    if isinstance(value, str):
        with suppress(InputError, ValueError):
            value = parse_bytes(value) if key.endswith("_bytes") else float(value)
    if isinstance(value, bool) or not isinstance(value, int | float) or not 0 <= value <= _LARGEST_NUMBER:
        raise InputError(f"{key} must be a number from 0 to {_LARGEST_NUMBER:,}, not {value!r}")
    return value


def _check_keys(table: dict[str, Any], known: tuple[str, ...], where: str) -> None:
    for key in table:
        if key not in known:
            raise InputError(f"unknown key {where + key!r}{_near(key, known) or '; use ' + ', '.join(known)}")


def _near(word: str, known: Iterable[str]) -> str:
    return "".join(f"; did you mean {match!r}?" for match in difflib.get_close_matches(word, list(known), 1, 0.75))
