"""Measures how often the objects of each resource change, with one watch for each."""

from collections.abc import Callable, Iterable, Mapping
from threading import Thread
from time import monotonic

import msgspec
from msgspec import Struct, field

from kubeheft._errors import InputError
from kubeheft._profile.connection import JSON, NOT_KUBERNETES, Connection, RefusedError
from kubeheft._profile.discovery import Served
from kubeheft._profile.sampling import current_version
from kubeheft._server.resources import resource_of
from kubeheft._server.traffic import assumed_changes

_METADATA = f"{JSON};as=PartialObjectMetadata;g=meta.k8s.io;v=v1"
_ENOUGH_CHANGES = 5
_GRACE_SECONDS = 10  # for the server to end a watch whose time is up
_SHORTEST_SHARE = 0.9  # of the time asked for; a watch that ends sooner was cut off


class Watched(Struct, frozen=True):
    seconds: int
    rates: dict[str, float]  # changes to one object in an hour, where the window was long enough to tell
    failed: dict[str, str]  # with the reason


class _Status(Struct):
    code: int = 0


class _Event(Struct):
    type: str
    status: _Status = field(default_factory=_Status, name="object")


class _Tally(Thread):
    """Counts the changes in one watch. It is a daemon, so that Ctrl-C does not wait for the window to end."""

    def __init__(self, connection: Connection, served: Served, seconds: int) -> None:
        super().__init__(daemon=True)
        self.changes, self.seconds, self.problem = 0, 0.0, ""
        self._asked = seconds
        # From any other version the server would first send every object.
        since = current_version(connection, served)
        self._start = monotonic()
        query = {"watch": "true", "resourceVersion": since, "timeoutSeconds": seconds, "allowWatchBookmarks": "true"}
        self._lines = connection.lines(served.path(), _METADATA, query, seconds + _GRACE_SECONDS)

    def run(self) -> None:
        try:
            self.changes = _changes(self._lines)
        except RefusedError as refusal:
            self.problem = str(refusal)
        self.seconds = monotonic() - self._start
        if not self.problem and self.seconds < self._asked * _SHORTEST_SHARE:
            self.problem = "the watch was closed early"


def watch(
    connection: Connection,
    counted: Mapping[str, tuple[Served, int]],
    seconds: int,
    progress: Callable[[int, int], None],
) -> Watched:
    """`counted` has each resource with its number of objects. Watches open one at a time, and then run together."""
    tallies: dict[str, _Tally] = {}
    failed: dict[str, str] = {}
    for key, (served, _) in counted.items():
        try:
            tallies[key] = _Tally(connection, served, seconds)
            tallies[key].start()
        except RefusedError as refusal:
            failed[key] = str(refusal)
        except InputError as error:  # the server is overloaded or gone, so ask it for no more
            failed |= {other: str(error) for other in counted if other not in tallies and other not in failed}
            break

    start = monotonic()
    rates: dict[str, float] = {}
    for key, tally in tallies.items():
        while tally.is_alive():
            progress(min(int(monotonic() - start), seconds), seconds)
            tally.join(0.5)
        if tally.problem:
            failed[key] = tally.problem
        elif rate := hourly_rate(key, counted[key][1], tally.changes, tally.seconds):
            rates[key] = rate
    return Watched(seconds, rates, failed)


def hourly_rate(key: str, objects: int, changes: int, seconds: float) -> float | None:
    """A few changes, or none, are evidence only where the assumed rate would have brought more."""
    object_hours = objects * seconds / 3600
    if max(changes, assumed_changes(resource_of(key)) * object_hours) < _ENOUGH_CHANGES:
        return None
    return float(f"{max(changes, 1) / object_hours:.3g}")  # no window shows that nothing ever changes


def _changes(lines: Iterable[bytes]) -> int:
    changes = 0
    for line in lines:
        try:
            event = msgspec.json.decode(line, type=_Event)
        except (msgspec.DecodeError, UnicodeError):
            raise RefusedError(NOT_KUBERNETES) from None
        if event.type == "ERROR":
            raise RefusedError(f"the server ended the watch with HTTP {event.status.code}")
        changes += event.type in ("ADDED", "MODIFIED", "DELETED")
    return changes
