"""Counts the bytes that open watches are sent while objects change at a known rate."""

import http.client
import ssl
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing

from msgspec import Struct
from msgspec.structs import replace

from bench.calibration.datasets import DATASETS
from bench.calibration.samples import dataset_shapes, read_rows, write_rows
from kubeheft._facts import Encoding
from kubeheft._server import Query, ResourceSize, format_bytes, key_of, load_target, parse_url, watch_bytes_per_second
from lab.cluster import Cluster, running
from lab.load import NAMESPACES, NODES, Loaded, load

SERVER = "1.34.3"
KINDS = ("pods", "nodes", "leases", "custom-certificates")
WATCHERS = (2, 8)
OBJECTS = NAMESPACES * NODES  # which spreads pods evenly over the nodes
SECONDS = 20  # in which each object is written once
_SLACK = 4  # seconds more that a watch stays open
_ACCEPT = {"json": "application/json", "protobuf": "application/vnd.kubernetes.protobuf"}


class Watched(Struct, frozen=True, kw_only=True):
    server: str
    dataset: str
    count: int
    json_bytes: int
    stored_bytes: int
    changes_per_hour: float  # as planned
    url: str
    encoding: Encoding = "json"
    metadata_only: bool = False
    watchers: int
    seconds: float = 0  # that the writes took
    received_bytes: int = 0  # by all watchers, as sent: nothing is decompressed
    compressed: bool = False

    @property
    def query(self) -> Query:
        return parse_url(self.url, self.encoding, self.metadata_only)

    @property
    def counted(self) -> float:
        return self.received_bytes / self.seconds

    @property
    def predicted(self) -> float:
        assert self.query.resource
        target = load_target(self.server)
        collection = ResourceSize(
            self.count,
            self.json_bytes,
            self.stored_bytes,
            changes_per_hour=self.changes_per_hour,
            shape=dataset_shapes()[self.dataset],
        )
        collections = {key_of(self.query.resource): collection}
        cluster = replace(target.cluster, nodes=NODES, namespaces=NAMESPACES, collections=collections)
        return self.watchers * watch_bytes_per_second(self.query, replace(target, cluster=cluster))


def measure() -> None:
    rows: list[Watched] = []
    with running(SERVER) as cluster:
        for name in KINDS:
            print(f"{SERVER}: {name}", flush=True)
            loaded = load(cluster, DATASETS[name].plural, DATASETS[name].body, OBJECTS)
            for watchers in WATCHERS:
                rows += _count(cluster, loaded.path, list(_plan(name, loaded, watchers)))
    write_rows("watches", rows)


def table() -> str:
    lines = ["| Objects | Watch | Watchers | Predicted | Counted | Error |", "|---" * 6 + "|"]
    for row in sorted(read_rows("watches", Watched), key=lambda row: row.metadata_only):
        watch = row.encoding + ", one node" * bool(row.query.field_selector) + ", metadata only" * row.metadata_only
        rates = (f"{format_bytes(round(rate))}/s" for rate in (row.predicted, row.counted))
        cells = [row.dataset, watch, str(row.watchers), *rates, f"{row.predicted / row.counted - 1:+.1%}"]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def _plan(name: str, loaded: Loaded, watchers: int) -> Iterator[Watched]:
    base = Watched(
        server=SERVER,
        dataset=name,
        count=loaded.count,
        json_bytes=loaded.json_bytes,
        stored_bytes=loaded.stored_bytes,
        changes_per_hour=3600 / SECONDS,
        url=f"{loaded.path}?watch=true",
        watchers=watchers,
    )
    yield base
    if base.query.built_in:
        yield replace(base, encoding="protobuf")
    if name == "pods":
        yield replace(base, encoding="protobuf", url=f"{base.url}&fieldSelector=spec.nodeName%3Dnode-007")
    if name in ("pods", "nodes"):
        yield replace(base, encoding="protobuf", metadata_only=True)


def _count(cluster: Cluster, path: str, plan: list[Watched]) -> Iterator[Watched]:
    """Every watch of the plan sees the same writes."""
    listed = cluster.get(path)
    since = listed["metadata"]["resourceVersion"]
    with ExitStack() as stack:
        pool = stack.enter_context(ThreadPoolExecutor(sum(row.watchers for row in plan)))
        opened = [[_watch(stack, cluster, row, since) for _ in range(row.watchers)] for row in plan]
        bodies = [[pool.submit(response.read) for response in responses] for responses in opened]
        seconds = _write_each(cluster, path, [item["metadata"] for item in listed["items"]], since)
        if any(body.done() for group in bodies for body in group):
            raise RuntimeError(f"{path}: a watch ended before the last write; is the machine busy?")
        for row, responses, group in zip(plan, opened, bodies, strict=True):
            received = sum(len(body.result()) for body in group)
            compressed = any(response.getheader("Content-Encoding") for response in responses)
            yield replace(row, seconds=round(seconds, 2), received_bytes=received, compressed=compressed)


def _watch(stack: ExitStack, cluster: Cluster, row: Watched, since: str) -> http.client.HTTPResponse:
    """As client-go's informers ask: with bookmarks, and offering to take gzip."""
    context = ssl.create_default_context(cafile=cluster.certificate)
    connection = http.client.HTTPSConnection("127.0.0.1", cluster.port, context=context, timeout=3 * SECONDS)
    stack.enter_context(closing(connection))
    accept = _ACCEPT[row.encoding] + ";as=PartialObjectMetadata;g=meta.k8s.io;v=v1" * row.metadata_only
    headers = {"Authorization": f"Bearer {cluster.tokens['admin']}", "Accept": accept, "Accept-Encoding": "gzip"}
    url = f"{row.url}&resourceVersion={since}&allowWatchBookmarks=true&timeoutSeconds={SECONDS + _SLACK}"
    connection.request("GET", url, headers=headers)
    response = connection.getresponse()
    if response.status != 200:
        raise RuntimeError(f"{url}: {response.status} {response.read(500)!r}")
    return response


def _write_each(cluster: Cluster, path: str, objects: list[dict[str, str]], mark: str) -> float:
    """Change each object once, at an even pace. Gives the seconds that it took."""
    root, _, plural = path.rpartition("/")
    # A label of the same length, set by the manager that owns it, leaves the object as large as it was.
    patch = {"metadata": {"labels": {"team": mark.zfill(len("platform"))}}}
    headers = {"Content-Type": "application/merge-patch+json"}
    start = time.monotonic()
    for number, each in enumerate(objects, 1):
        time.sleep(max(0, start + SECONDS * number / len(objects) - time.monotonic()))
        home = f"{root}/namespaces/{each['namespace']}" if "namespace" in each else root
        url = f"{home}/{plural}/{each['name']}?fieldManager=lab"
        cluster.http.patch(url, json=patch, headers=headers).raise_for_status()
    return time.monotonic() - start
