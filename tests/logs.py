"""Audit events as kube-apiserver writes them."""

import json
import uuid
from datetime import UTC, datetime

START = datetime(2026, 3, 1, 14, tzinfo=UTC).timestamp()
GO_AGENT, PYTHON_AGENT = "{}/v0.0.0 (linux/amd64) kubernetes/$Format", "OpenAPI-Generator/32.0.1/python"
ON_A_NODE = "/api/v1/pods?fieldSelector=spec.nodeName%3Dnode-{}"
FIRST_SYNC = "/api/v1/pods?limit=500&resourceVersion=0"
RESUMED = "/api/v1/pods?allowWatchBookmarks=true&resourceVersion={0}1&timeoutSeconds=3{0}&watch=true"


def stamp(seconds):
    return f"{datetime.fromtimestamp(START + seconds, UTC):%Y-%m-%dT%H:%M:%S.%fZ}"


def request(uri, at=0, took=0.5, user="alice", agent="tool/1", sender=1, code=200, verb=None):
    """The events of all its stages."""
    verb = verb or ("watch" if "watch=true" in uri else "list")
    received = {
        "kind": "Event",
        "apiVersion": "audit.k8s.io/v1",
        "level": "Metadata",
        "auditID": str(uuid.uuid5(uuid.NAMESPACE_URL, repr((uri, at, user, agent, sender, verb)))),
        "stage": "RequestReceived",
        "requestURI": uri,
        "verb": verb,
        "user": {"username": user},
        "sourceIPs": [f"10.0.{sender // 250}.{sender % 250}"],
        "userAgent": agent,
        "requestReceivedTimestamp": stamp(at),
        "stageTimestamp": stamp(at),
    }
    answered = {"responseStatus": {"metadata": {}, "code": code}, "stageTimestamp": stamp(at + took)}
    stages = ["ResponseStarted"] * (verb == "watch") + ["ResponseComplete"]
    return [received, *(received | answered | {"stage": stage} for stage in stages)]


def compact(value):
    return json.dumps(value, separators=(",", ":")).replace("&", r"\u0026")


def lines(*requests):
    return "".join(f"{compact(event)}\n" for events in requests for event in events)


def audit(repo, log, *arguments):
    repo.write("audit.log", log if isinstance(log, str | bytes) else lines(*log))
    result = repo.run("audit", "audit.log", "--format", "json", *arguments)
    assert result.status == 0, result.err
    return result.json


def http_line(number, verb="LIST", uri="/api/v1/pods", latency="1s", ended=30, ran=None):
    """One of the server's own lines, for a request that ends `ended` seconds after the start."""
    return (
        f'I0301 14:00:{ended:09.6f} 11 httplog.go:132] "HTTP" verb="{verb}" URI="{uri}" latency="{latency}"'
        f' userAgent="tool/1" audit-ID="id-{number}" srcIP="10.0.0.1:4000"'
        + (f' apf_execution_time="{ran}"' if ran else "")
        + " resp=200\n"
    )
