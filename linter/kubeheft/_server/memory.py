"""What each stage of serving a request costs in kube-apiserver's heap.

A stage costs `a + b * struct bytes + c * stored bytes + d * JSON bytes` for each object that passes through it. The
constants depend on the shape of the object, and `python -m bench.calibration fit` fits them into constants.json.
"""

import os
from collections.abc import Iterable
from functools import cache
from typing import Literal

import msgspec
from msgspec import Struct

from kubeheft._api import find_resource
from kubeheft._facts import Resource
from kubeheft._server.cluster import ResourceSize, Shape, shape_of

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
    shape: Shape
    struct_bytes: int
    stored_bytes: float
    json_bytes: float

    @property
    def terms(self) -> tuple[float, ...]:
        """What the four constants of its stage multiply, as in `heap_bytes`."""
        return tuple(self.objects * size for size in (1, self.struct_bytes, self.stored_bytes, self.json_bytes))


def at_rest(resource: Resource | None, collection: ResourceSize) -> Allocation:
    """The allocation for a whole collection in the watch cache."""
    built_in = find_resource(resource.plural, resource.group) if resource else None
    struct_bytes = built_in.struct_bytes if built_in else 0
    return Allocation(
        "cached", collection.count, shape_of(resource), struct_bytes, collection.stored_bytes, collection.json_bytes
    )


class Constants(Struct, frozen=True):
    stages: dict[Shape, dict[Phase, tuple[float, float, float, float]]]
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
        a, b, c, d = stages[load.shape][load.stage]
        total += load.objects * (a + b * load.struct_bytes + c * load.stored_bytes + d * load.json_bytes)
    return total
