"""What each stage of serving a request costs in kube-apiserver's heap.

For each object that passes through it, a stage costs a sum of terms: so much for each byte, for each map, and so on.
`python -m bench.calibration fit` fits the constants into constants.json.
"""

import os
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import asdict

from kubeheft._api import find_resource
from kubeheft._facts import Resource
from kubeheft._server.cluster import ResourceSize
from kubeheft._server.resources import Family, family_of, holds_binary
from kubeheft._server.shapes import Shape, usual_shape

Phase = Literal[
    # Allocated:
    "read",  # fetch from etcd and decode
    "read_with_copy",
    "read_stream",
    "to_metadata",
    "json_buffered",  # encode a list
    "json_streamed",
    "json_pretty",
    "json_lean",
    "protobuf",
    "protobuf_lean",
    "watch_json",
    "watch_protobuf",
    # Live while the client reads:
    "decoded",  # objects that came from etcd; those from the cache are shared
    "items",  # the list that is being encoded
    "copied_items",
    "json_body",
    "protobuf_body",
    "watch_backlog",  # the objects that a watch has yet to send
    "in_flight",  # the few that a stream is sending
    # Live at rest:
    "cached",
]


class Allocation(Struct, frozen=True):
    """Some objects that pass through one stage."""

    stage: Phase
    objects: float
    family: Family
    struct_bytes: int
    stored_bytes: float
    json_bytes: float
    binary_bytes: float
    shape: Shape

    @property
    def terms(self) -> dict[str, float]:
        """What the constants of its stage multiply, for one object."""
        return {
            "object": 1,
            "struct_bytes": self.struct_bytes,
            "stored_bytes": self.stored_bytes,
            "json_bytes": self.json_bytes,
            "binary_bytes": self.binary_bytes,
            **asdict(self.shape),
        }


@lru_cache(maxsize=1000)
def at_rest(resource: Resource | None, collection: ResourceSize) -> Allocation:
    """The allocation for a whole collection in the watch cache."""
    built_in = find_resource(resource.plural, resource.group) if resource else None
    return Allocation(
        stage="cached",
        objects=collection.count,
        family=family_of(resource),
        struct_bytes=built_in.struct_bytes if built_in else 0,
        stored_bytes=collection.stored_bytes,
        json_bytes=collection.json_bytes,
        binary_bytes=collection.stored_bytes * holds_binary(resource),
        shape=collection.shape or usual_shape(resource, collection.json_bytes),
    )


Stages = dict[Family, dict[Phase, dict[str, float]]]  # the bytes that each term adds


class Constants(Struct, frozen=True):
    stages: Stages
    error: tuple[float, float]  # the range, as multiples of the expected allocation
    idle_heap_bytes: int


CONSTANTS_FILE = os.path.join(os.path.dirname(__file__), "constants.json")


@cache
def constants() -> Constants:
    with open(CONSTANTS_FILE, "rb") as file:
        return msgspec.json.decode(file.read(), type=Constants)


def heap_bytes(loads: Iterable[Allocation]) -> float:
    total, stages = 0.0, constants().stages
    for load in loads:
        terms = load.terms
        total += load.objects * sum(each * terms[term] for term, each in stages[load.family][load.stage].items())
    return total
