"""One measured request, the file that keeps them, and what the model says of each."""

import csv
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from kubeheft._facts import Encoding
from kubeheft._server import Cluster, Query, ResourceSize, Server, key_of, parse_url
from kubeheft._server.presets import preset
from kubeheft._server.shapes import Shape
from kubeheft._server.versions import Feature, parse_etcd_version, parse_kube_versions
from lab.load import NAMESPACES, NODES

DATA = Path(__file__).parent / "data"
DATASET_SHAPES = DATA / "shapes.json"
Row = TypeVar("Row", bound=Struct)


class LabServer(Server, frozen=True):
    """Measurements turn cache snapshots off, which leaves new releases a way to be made to read etcd."""

    def has(self, feature: Feature) -> bool:
        return feature != "cache_snapshots" and super().has(feature)


class Sample(Struct, frozen=True, kw_only=True):
    server: str
    etcd: str
    dataset: str
    count: int
    json_bytes: int
    stored_bytes: int
    resting_bytes: int  # the live heap with the objects loaded
    idle_bytes: int  # and before
    url: str
    encoding: Encoding = "json"
    metadata_only: bool = False
    paged: bool = False
    clients: int = 1
    allocated_bytes: int = 0  # one client
    held_bytes: int = 0  # one client, while it stalls; 0 where the response is too small to stall on
    peak_bytes: int = 0  # several clients

    @property
    def query(self) -> Query:
        return replace(parse_url(self.url, self.encoding, self.metadata_only), paged=self.paged)

    @property
    def model_server(self) -> Server:
        [server] = parse_kube_versions(self.server)
        return LabServer(server.minor, server.patch, parse_etcd_version(self.etcd))

    @property
    def cluster(self) -> Cluster:
        return self.cluster_with(dataset_shapes()[self.dataset])

    def cluster_with(self, shape: Shape) -> Cluster:
        assert self.query.resource
        collection = ResourceSize(self.count, self.json_bytes, self.stored_bytes, shape=shape)
        collections = {key_of(self.query.resource): collection}
        return replace(preset("small"), nodes=NODES, namespaces=NAMESPACES, collections=collections)


@cache
def dataset_shapes() -> dict[str, Shape]:
    return msgspec.json.decode(DATASET_SHAPES.read_bytes(), type=dict[str, Shape])


def write_json(path: str | Path, value: object, depth: int) -> None:
    """Write each key on a line of its own, down to `depth`."""

    def text(value: object, level: int) -> str:
        if level == depth or not isinstance(value, dict):
            return json.dumps(value)
        lines = (f"{' ' * (level + 1)}{json.dumps(key)}: {text(each, level + 1)}" for key, each in value.items())
        return "{\n" + ",\n".join(lines) + f"\n{' ' * level}}}"

    Path(path).write_text(text(value, 0) + "\n")


def write_rows(name: str, rows: Iterable[Struct]) -> None:
    rows = list(rows)
    DATA.mkdir(exist_ok=True)
    with (DATA / f"{name}.csv").open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(rows[0].__struct_fields__)
        writer.writerows(map(msgspec.structs.astuple, rows))


def read_rows(name: str, kind: type[Row]) -> list[Row]:
    with (DATA / f"{name}.csv").open(newline="") as file:
        return [msgspec.convert(row, kind, strict=False) for row in csv.DictReader(file)]


def read_samples() -> list[Sample]:
    return [sample for path in sorted(DATA.glob("requests-*.csv")) for sample in read_rows(path.stem, Sample)]
