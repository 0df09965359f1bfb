"""Measures the shape of each dataset's objects, and of a typical object of each built-in kind."""

import json
from collections.abc import Iterable, Iterator
from itertools import count
from statistics import fmean, median

import msgspec
from msgspec.structs import astuple

from bench.calibration.datasets import DATASETS, FITTED
from bench.calibration.samples import DATASET_SHAPES, write_json
from kubeheft._api import RESOURCES, find_resource
from kubeheft._facts import Resource
from kubeheft._server import key_of
from kubeheft._server.shapes import SHAPES_FILE, Shape, Specimen, mean_shape, measure_shape
from lab.cluster import Cluster, running
from lab.load import create
from lab.objects import Body
from lab.typical import TYPICAL

SERVER = "1.34.3"
_USUAL_BYTES = 4_000
_NAMES = (f"obj-{number:06}" for number in count())


def measure() -> None:
    with running(SERVER, flags=["--disable-admission-plugins=ResourceQuota,LimitRanger"]) as cluster:
        kinds = dict(_held_already(cluster))
        cluster.create("/api/v1/namespaces", {"metadata": {"name": "ns-00"}})
        kinds |= {key_of(Resource(plural)): _created(cluster, plural, body) for plural, body in TYPICAL.items()}
        datasets = {name: _created(cluster, each.plural, each.body) for name, each in DATASETS.items()}
    families = {
        "built-in": _middling(datasets[name] for name, each in FITTED.items() if find_resource(each.plural)),
        "custom": _middling(datasets[name] for name, each in FITTED.items() if not find_resource(each.plural)),
    }
    write_json(SHAPES_FILE, msgspec.to_builtins(families | dict(sorted(kinds.items()))), depth=1)
    write_json(DATASET_SHAPES, msgspec.to_builtins({name: each.shape for name, each in datasets.items()}), depth=1)


def _created(cluster: Cluster, plural: str, body: Body) -> Specimen:
    _, created = create(cluster, plural, body, next(_NAMES))
    return Specimen(len(created), measure_shape(Resource(plural), json.loads(created)))


def _held_already(cluster: Cluster) -> Iterator[tuple[str, Specimen]]:
    """The kinds of which the server makes objects for itself."""
    for known in RESOURCES:
        root = f"/apis/{known.group}" if known.group else "/api"
        listed = cluster.http.get(f"{root}/{known.versions[0]}/{known.plural}")
        if items := listed.is_success and listed.json()["items"]:
            resource = Resource(known.plural, known.group)
            size = round(fmean(len(msgspec.json.encode(item)) for item in items))
            yield (
                key_of(resource),
                Specimen(size, _whole(mean_shape([measure_shape(resource, each) for each in items]))),
            )


def _middling(specimens: Iterable[Specimen]) -> Specimen:
    columns = zip(*(astuple(each.resized(_USUAL_BYTES)) for each in specimens), strict=True)
    return Specimen(_USUAL_BYTES, _whole(Shape(*map(median, columns))))


def _whole(shape: Shape) -> Shape:
    return Shape(*map(round, astuple(shape)))
