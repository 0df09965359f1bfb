"""Measure the speed and memory of `kubeheft audit` on a large log, beside jq. Exits 1 on a missed target."""

import argparse
import json
import random
import shlex
import sys
import uuid
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from bench.speed.measure import KUBEHEFT, Command, kubeheft, median_seconds, peak_bytes, scratch_folder, table

_NODES, _NAMESPACES, _A_SECOND = 4000, 200, 1000
_KUBELET, _AGENT = "kubelet/v1.33.4 (linux/amd64) kubernetes/74cdb42", "agent/v0.0.0 (linux/amd64) kubernetes/$Format"
_NODE, _OPERATOR = "system:node:{node}", "system:serviceaccount:team-{team}:operator"
_WATCH = "allowWatchBookmarks=true&resourceVersion={n}&timeout=6m{team}s&timeoutSeconds=3{team}&watch=true"
# The share of each kind of request. Three in four are reads, and nearly every URI is new.
_TRAFFIC = [
    (
        25,
        _NODE,
        _KUBELET,
        "update",
        "/apis/coordination.k8s.io/v1/namespaces/kube-node-lease/leases/{node}?timeout=10s",
    ),
    (15, _NODE, _KUBELET, "get", "/api/v1/namespaces/{namespace}/pods/pod-{n}"),
    (15, _OPERATOR, _AGENT, "get", "/api/v1/namespaces/{namespace}/configmaps/settings-{n}"),
    (
        15,
        _NODE,
        _KUBELET,
        "watch",
        "/api/v1/namespaces/{namespace}/secrets?fieldSelector=metadata.name%3Ds-{n}&" + _WATCH,
    ),
    (5, _OPERATOR, _AGENT, "watch", "/api/v1/pods?" + _WATCH),
    (15, "system:serviceaccount:monitoring:agent", _AGENT, "list", "/api/v1/pods?fieldSelector=spec.nodeName%3D{node}"),
    (8, _OPERATOR, _AGENT, "list", "/apis/apps/v1/namespaces/{namespace}/deployments?labelSelector=app%3Dapp-{team}"),
    (2, "system:anonymous", "kube-probe/1.33", "get", "/readyz"),
]


def events(chance: random.Random) -> Iterator[dict]:
    for number in range(sys.maxsize):
        [(_, user, agent, verb, uri)] = chance.choices(_TRAFFIC, [row[0] for row in _TRAFFIC])
        node, start = chance.randrange(_NODES), 1.8e9 + number / _A_SECOND
        names = {
            "node": f"node-{node}",
            "namespace": f"ns-{chance.randrange(_NAMESPACES)}",
            "team": node % 20,
            "n": number,
        }
        event = {
            "kind": "Event",
            "apiVersion": "audit.k8s.io/v1",
            "level": "Metadata",
            "auditID": str(uuid.UUID(int=chance.getrandbits(128))),
            "stage": "RequestReceived",
            "requestURI": uri.format(**names),
            "verb": verb,
            "user": {"username": user.format(**names), "uid": "0" * 36, "groups": ["system:authenticated"]},
            "sourceIPs": [f"10.0.{node // 250}.{node % 250}"],
            "userAgent": agent,
            "objectRef": {"resource": "pods", "namespace": names["namespace"], "apiVersion": "v1"},
            "requestReceivedTimestamp": _time(start),
            "stageTimestamp": _time(start),
        }
        yield event
        for stage in ["ResponseStarted"] * (verb == "watch") + ["ResponseComplete"]:
            yield event | {
                "stage": stage,
                "stageTimestamp": _time(start + chance.expovariate(20)),
                "responseStatus": {"metadata": {}, "code": 200},
                "annotations": {"authorization.k8s.io/decision": "allow", "authorization.k8s.io/reason": ""},
            }


def _time(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S.%fZ}"


def write_log(path: Path, size: int) -> Path:
    with path.open("w") as file:
        for event in events(random.Random(0)):
            if (size := size - file.write(json.dumps(event, separators=(",", ":")).replace("&", r"\u0026") + "\n")) < 0:
                break
    return path


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m bench.speed.logs", description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="the size of the log (default: 1000)")
    parser.add_argument("--runs", type=int, default=3, help="timed runs of each command (default: 3)")
    options = parser.parse_args()
    with scratch_folder() as folder:
        log = write_log(folder / "audit.log", options.megabytes * 10**6).name
        ours, page = (kubeheft(folder, "audit", log, "--format", each) for each in ("json", "html"))
        jq = Command(["sh", "-c", f"jq -r '[.user.username, .requestURI] | @tsv' {log} >/dev/null"], folder)
        mine, as_html, theirs = median_seconds(ours, page, jq, runs=options.runs)
        with (folder / log).open("rb") as file:
            lines = sum(1 for _ in file)
        # An id is long forgotten when it comes again, so each copy counts as new requests.
        piped = (f"cat {f'{log} ' * copies}| {shlex.quote(KUBEHEFT)} audit -" for copies in (1, 10))
        peak, once, tenfold = map(peak_bytes, (ours, *(Command(["sh", "-c", each], folder) for each in piped)))
    growth = f"Ten times the log, piped: {tenfold / 1e6:.0f} MB against {once / 1e6:.0f} MB"
    rows = [
        (
            f"{mine:.1f} s, or {lines / mine:,.0f} lines a second; {as_html:.1f} s as HTML; jq {theirs:.1f} s",
            f"{theirs / mine:.1f} times faster",
            "5 or more",
            theirs >= 5 * mine,
        ),
        ("Peak memory", f"{peak / 1e6:.0f} MB", "under 300 MB", peak < 300e6),
        (growth, f"{tenfold / once - 1:+.0%}", "+5% or less", tenfold <= 1.05 * once),
    ]
    table(("Measured", "Result", "Target", "Met"), rows)
    return 0 if all(row[-1] for row in rows) else 1


if __name__ == "__main__":
    sys.exit(main())
