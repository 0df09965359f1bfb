"""Sends each kind of request for each dataset to a fresh server, and records what its heap did."""

import http.client
import re
import socket
import ssl
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from urllib.parse import quote

from msgspec.structs import replace

from bench.calibration.datasets import DATASETS
from bench.calibration.samples import Sample, read_samples, write_rows
from kubeheft._server import load_target
from lab import heap
from lab.cluster import Cluster, running
from lab.load import Loaded, load

SERVERS = ("1.30.3", "1.34.3", "1.37.3")  # one for each way of reading and encoding a list
CLIENTS = 6
# These are also sent by CLIENTS at once.
_CROWDED = ("deployments", "nodes", "secrets-6kB", "custom-certificates", "statefulsets", "custom-reports")
STALLS_ABOVE = 8_000_000  # a smaller response may vanish into the socket's buffers
_ACCEPT = {"json": "application/json", "protobuf": "application/vnd.kubernetes.protobuf"}


def measure(version: str, names: Iterable[str]) -> None:
    """Replace these datasets' rows. Each is saved as it ends, so that a run that stops loses little."""
    for name in names:
        print(f"{version}: {name}", flush=True)
        kept = [sample for sample in read_samples() if sample.server == version and sample.dataset != name]
        samples = sorted(kept + measure_dataset(version, name), key=lambda sample: list(DATASETS).index(sample.dataset))
        write_rows(f"requests-{version}", samples)


def measure_dataset(version: str, name: str) -> list[Sample]:
    dataset = DATASETS[name]
    snapshots = load_target(version).versions_with("cache_snapshots")
    with running(version, flags=["--feature-gates=ListFromCacheSnapshot=false"] if snapshots else []) as cluster:
        idle = heap.collect(cluster).live
        loaded = load(cluster, dataset.plural, dataset.body, dataset.count)
        overhead = heap.settle(cluster)
        base = Sample(
            server=version,
            etcd=cluster.etcd_version,
            dataset=name,
            count=loaded.count,
            json_bytes=loaded.json_bytes,
            stored_bytes=loaded.stored_bytes,
            resting_bytes=heap.collect(cluster).live,
            idle_bytes=idle,
            url=loaded.path,
        )
        return [
            _alone(cluster, sample, overhead) if sample.clients == 1 else _together(cluster, sample)
            for sample in _plan(cluster, loaded, base)
        ]


def _plan(cluster: Cluster, loaded: Loaded, base: Sample) -> Iterator[Sample]:
    path, page = loaded.path, loaded.count // 5
    revision = cluster.get(f"{path}?limit=1")["metadata"]["resourceVersion"]
    cached, exact = f"{path}?resourceVersion=0", f"resourceVersion={revision}&resourceVersionMatch=Exact"
    watch = f"{path}?watch=true&resourceVersion=0"
    urls = [cached, f"{path}?{exact}", watch]
    for url in urls:
        yield replace(base, url=url)
        if base.query.built_in:
            yield replace(base, url=url, encoding="protobuf")
    yield replace(base, url=f"{path}?{exact}&labelSelector=app%3Dapp-007")
    yield replace(base, url=f"{path}?{exact}&limit={page}")
    yield replace(base, url=f"{path}?limit={page}", paged=True)
    yield replace(base, url=f"{cached}&pretty=true")
    yield replace(base, url=cached, encoding="protobuf", metadata_only=True)
    yield from (replace(base, url=url, clients=CLIENTS) for url in urls[:2] if base.dataset in _CROWDED)


def _alone(cluster: Cluster, sample: Sample, overhead: int) -> Sample:
    before = heap.collect(cluster)
    with closing(_connect(cluster)) as connection:
        response = _send(connection, cluster, sample, sample.url)
        held = 0
        if not sample.paged and "limit=" not in sample.url and "Selector" not in sample.url:
            time.sleep(0.5)  # for the server to fill the socket
            held = heap.collect(cluster).live - before.live
            overhead *= 2
        size = _read(connection, cluster, sample, response)
    allocated = heap.collect(cluster).allocated - before.allocated - overhead
    return replace(sample, allocated_bytes=max(allocated, 0), held_bytes=max(held, 0) if size > STALLS_ABOVE else 0)


def _together(cluster: Cluster, sample: Sample) -> Sample:
    def client(_: int) -> None:
        with closing(_connect(cluster)) as connection:
            _read(connection, cluster, sample, _send(connection, cluster, sample, sample.url))

    with ThreadPoolExecutor(sample.clients) as pool:
        resting, peak = heap.peak_during(cluster, lambda: list(pool.map(client, range(sample.clients))))
    return replace(sample, resting_bytes=resting, peak_bytes=peak)


def _connect(cluster: Cluster) -> http.client.HTTPSConnection:
    context = ssl.create_default_context(cafile=cluster.certificate)
    connection = http.client.HTTPSConnection("127.0.0.1", cluster.port, context=context, timeout=300)
    connection.connect()
    connection.sock.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 256 << 10)
    return connection


def _send(
    connection: http.client.HTTPSConnection, cluster: Cluster, sample: Sample, url: str
) -> http.client.HTTPResponse:
    accept = _ACCEPT[sample.encoding] + ";as=PartialObjectMetadataList;g=meta.k8s.io;v=v1" * sample.metadata_only
    connection.request("GET", url, headers={"Authorization": f"Bearer {cluster.tokens['admin']}", "Accept": accept})
    response = connection.getresponse()
    if response.status != 200:
        raise RuntimeError(f"{url}: {response.status} {response.read(500)!r}")
    return response


def _read(
    connection: http.client.HTTPSConnection, cluster: Cluster, sample: Sample, response: http.client.HTTPResponse
) -> int:
    """Read a list and any later pages, or a watch's replay. Gives the bytes."""
    if sample.query.verb == "watch":
        return sum(_event_size(sample, response) for _ in range(sample.count))
    body = response.read()
    if sample.paged and (token := re.search(rb'"continue":"([^"]+)"', body)):
        following = _send(connection, cluster, sample, f"{sample.url}&continue={quote(token[1])}")
        return len(body) + _read(connection, cluster, sample, following)
    return len(body)


def _event_size(sample: Sample, response: http.client.HTTPResponse) -> int:
    event = response.readline() if sample.encoding == "json" else response.read(int.from_bytes(response.read(4)))
    if b"ADDED" not in event[:20]:
        raise RuntimeError(f"{sample.url}: the watch ended early: {event[:300]!r}")
    return len(event)
