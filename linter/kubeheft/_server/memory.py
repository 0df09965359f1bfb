"""What each stage of serving a request costs in kube-apiserver's heap.

A stage costs `a + b * stored bytes + c * JSON bytes` for each object that passes through it. The three constants
depend on the shape of the object, and `python -m bench.calibration fit` fits them into constants.json.
"""

import os
from collections.abc import Iterable
from functools import cache
from typing import Literal

import msgspec
from msgspec import Struct

from kubeheft._server.cluster import Shape

Stage = Literal[
    # Allocated:
    "read",  # fetch from etcd and decode
    "read_with_copy",
    "read_stream",
    "json_buffered",  # encode a list
    "json_streamed",
    "indent",
    "protobuf",
    "watch_json",
    "watch_protobuf",
    # Live while the client reads:
    "decoded",  # objects that came from etcd; those from the cache are shared
    "items",  # the list that is being encoded
    "json_body",
    "protobuf_body",
    "watch_backlog",  # the objects that a watch has yet to send
    "watch_buffers",  # the few that are on their way out
    # Live at rest:
    "cached",
]


class Load(Struct, frozen=True):
    """Some objects that pass through one stage."""

    stage: Stage
    objects: float
    shape: Shape
    stored_bytes: float
    json_bytes: float


class Constants(Struct, frozen=True):
    stages: dict[Shape, dict[Stage, tuple[float, float, float]]]
    error: tuple[float, float]  # the range, as multiples of the expected allocation
    idle_heap_bytes: int


CONSTANTS_FILE = os.path.join(os.path.dirname(__file__), "constants.json")


@cache
def constants() -> Constants:
    with open(CONSTANTS_FILE, "rb") as file:
        return msgspec.json.decode(file.read(), type=Constants)


def heap_bytes(loads: Iterable[Load]) -> float:
    stages, total = constants().stages, 0.0
    for load in loads:
        per_object, per_stored_byte, per_json_byte = stages[load.shape][load.stage]
        total += load.objects * (per_object + per_stored_byte * load.stored_bytes + per_json_byte * load.json_bytes)
    return total
