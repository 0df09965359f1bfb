"""What an object is made of. Two of one size cost very different amounts if one is a long text and one small maps."""

import os
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import astuple

from kubeheft._facts import Resource
from kubeheft._server.resources import family_of, holds_binary, key_of

SHAPES_FILE = os.path.join(os.path.dirname(__file__), "shapes.json")


class Shape(Struct, frozen=True):
    """The parts of one object as JSON, or their mean over many."""

    metadata_bytes: float = 0
    managed_fields_bytes: float = 0  # a part of the metadata
    maps: float = 0  # that are not empty
    lists: float = 0
    values: float = 0  # of any type, maps and lists included
    containers: float = 0  # of a pod or its template: by far the largest Go structs inside an object


BARE = Shape(metadata_bytes=500, managed_fields_bytes=280, maps=5, lists=1, values=24)  # little more than a name


class Specimen(Struct, frozen=True):
    """An object that stands for its kind."""

    json_bytes: int
    shape: Shape

    def resized(self, json_bytes: float) -> Shape:
        """The shape of one like it at another size. What every object has does not grow with the rest."""
        factor = json_bytes / self.json_bytes
        parts = zip(astuple(self.shape), astuple(BARE), strict=True)
        return Shape(*(min(min(own, bare) + max(own - bare, 0) * factor, json_bytes) for own, bare in parts))


def usual_shape(resource: Resource | None, json_bytes: float) -> Shape:
    """The shape to assume where none was measured."""
    own = specimens().get(key_of(resource)) if family_of(resource) == "built-in" and resource else None
    return (own or specimens()[family_of(resource)]).resized(json_bytes)


@cache
def specimens() -> Mapping[str, Specimen]:
    """By `key_of` for built-in kinds, and by family for the rest, from `python -m bench.calibration shapes`."""
    with open(SHAPES_FILE, "rb") as file:
        return msgspec.json.decode(file.read(), type=dict[str, Specimen])


def measure_shape(resource: Resource, body: dict[str, Any]) -> Shape:
    # A built-in kind keeps these as bytes, whatever is in them. A custom resource is maps throughout.
    undecoded = () if family_of(resource) == "custom" else ("fieldsV1", *["data"] * holds_binary(resource))
    counts: Counter[str] = Counter()
    pending: list[tuple[str, object]] = [("", body)]
    while pending:
        name, value = pending.pop()
        counts["values"] += 1
        if isinstance(value, dict) and value and name not in undecoded:
            counts["maps"] += 1
            pending += value.items()
        elif isinstance(value, list):
            counts["lists"] += 1
            counts["containers"] += len(value) * (name in ("containers", "initContainers"))
            pending += (("", item) for item in value)
    metadata = body.get("metadata")
    managed = metadata.get("managedFields") if isinstance(metadata, dict) else None
    metadata_bytes, managed_bytes = (len(msgspec.json.encode(part)) if part else 0 for part in (metadata, managed))
    return Shape(metadata_bytes, managed_bytes, **counts)


def mean_shape(shapes: Sequence[Shape], weights: Sequence[int] | None = None) -> Shape:
    weights = weights or [1] * len(shapes)
    columns = zip(*map(astuple, shapes), strict=True)
    return Shape(*(sum(part * n for part, n in zip(column, weights, strict=True)) / sum(weights) for column in columns))
