"""One line of an audit log, as much of it as is kept. Every other kind of log is turned into these."""

import re
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct, field

Moment = Annotated[datetime, Meta(tz=True)]
RECEIVED, STARTED, COMPLETE = "RequestReceived", "ResponseStarted", "ResponseComplete"
_SECONDS = {"ns": 1e-9, "µs": 1e-6, "us": 1e-6, "ms": 1e-3, "s": 1, "m": 60, "h": 3600}


class User(Struct, gc=False):
    username: str = ""


class Status(Struct, gc=False):
    code: int = 0


class Annotations(Struct, gc=False):
    queued: str = field(default="", name="apiserver.latency.k8s.io/apf-queue-wait")


class Event(Struct, gc=False, kw_only=True):
    """Bodies have no field here, so the decoder passes over them."""

    id: str = field(name="auditID")  # empty where the log has none
    stage: str
    verb: str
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
    has_query: bool = field(default=True, name="kubeheft.hasQuery")


def go_seconds(duration: str) -> float:
    """The seconds in a Go duration such as `1m2.5s`."""
    parts = re.findall(r"(\d{1,9}(?:\.\d+)?)(ns|µs|us|ms|s|m|h)", duration[:40])
    return sum(float(number) * _SECONDS[unit] for number, unit in parts)
