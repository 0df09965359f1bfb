"""One line of an audit log, as much of it as is kept. Every other kind of log is turned into these."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from typing import Annotated

from msgspec import Meta, Struct, field

Moment = Annotated[datetime, Meta(tz=True)]
RECEIVED, STARTED, COMPLETE = "RequestReceived", "ResponseStarted", "ResponseComplete"
QUEUE_WAIT = "apiserver.latency.k8s.io/apf-queue-wait"
_UNIX_TIME = re.compile(r"\d{10}(\d{3})?(\.\d+)?")
_MILLISECONDS = 1e11  # a Unix time above this is in milliseconds
_SECONDS = {"ns": 1e-9, "µs": 1e-6, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}


class User(Struct, gc=False):
    username: str = ""


class Status(Struct, gc=False):
    code: int = 0


class Annotations(Struct, gc=False):
    queued: str = field(default="", name=QUEUE_WAIT)


class Event(Struct, gc=False, kw_only=True):
    """Bodies have no field here, so the decoder passes over them."""

    id: str = field(name="auditID")  # empty where the log has none
    stage: str
    verb: str  # in any spelling, or empty where the log has none
    uri: str = field(name="requestURI")
    user: User = field(default_factory=User)
    agent: str = field(default="", name="userAgent")
    addresses: tuple[str, ...] = field(default=(), name="sourceIPs")
    status: Status | None = field(default=None, name="responseStatus")
    annotations: Annotations | None = None
    received: Moment | None = field(default=None, name="requestReceivedTimestamp")
    staged: Moment | None = field(default=None, name="stageTimestamp")
    # These come from other kinds of log.
    count: Annotated[int, Meta(ge=0, le=10**15)] = field(default=1, name="kubeheft.count")
    senders: Annotated[int, Meta(ge=0, le=10**9)] = field(default=0, name="kubeheft.senders")
    ran: float | None = field(default=None, name="kubeheft.ran")  # seconds, after it left its queue
    is_half: bool = field(default=False, name="kubeheft.isHalf")  # GKE gives each end of a watch its own time
    has_query: bool = field(default=True, name="kubeheft.hasQuery")


def go_seconds(duration: str) -> float:
    """The seconds in a Go duration such as `1m2.5s`."""
    parts = re.findall(r"(\d{1,9}(?:\.\d+)?)(ns|µs|us|ms|s|m|h)", duration[:40])
    return sum(float(number) * _SECONDS[unit] for number, unit in parts)


def moment_of(time: object) -> datetime | None:
    """An ISO 8601 time, which is UTC unless it has a zone, or a Unix time in seconds or milliseconds."""
    with suppress(ValueError, OverflowError, OSError):
        if _UNIX_TIME.fullmatch(str(time)):
            number = float(str(time))
            return datetime.fromtimestamp(number / 1000 if number > _MILLISECONDS else number, UTC)
        moment = datetime.fromisoformat(str(time).removesuffix(" UTC"))
        return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    return None
