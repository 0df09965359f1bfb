"""Counts one resource and weighs a sample of it, in small pages."""

import random
from collections.abc import Iterator, Sequence
from statistics import fmean

import msgspec
from msgspec import Raw, Struct, field

from kubeheft._profile.connection import JSON, Connection, RefusedError
from kubeheft._profile.discovery import Served
from kubeheft._server.shapes import Shape, mean_shape, measure_shape

_METADATA = f"{JSON};as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"
_PROTOBUF = "application/vnd.kubernetes.protobuf"
_LARGEST_PAGE, _PAGE_BYTES = 50, 2_000_000
_SAMPLE_OBJECTS, _SAMPLE_BYTES = 200, 8_000_000
_OBJECTS_PER_NAMESPACE = 10
_FEWEST_NAMESPACES, _MOST_NAMESPACES = 30, 200
_ENOUGH = 0.8  # of all objects are in the namespaces asked so far
_NAMESPACE_PAGES = 40


class _ListMeta(Struct, rename="camel"):
    token: str = field(default="", name="continue")
    remaining_item_count: int | None = None
    resource_version: str = ""


class _Page(Struct):
    metadata: _ListMeta
    listed: list[Raw] | None = field(default=None, name="items")  # null in an empty list of metadata

    @property
    def items(self) -> list[Raw]:
        return self.listed or []

    @property
    def total(self) -> int:
        """Of a first page: how many objects there are in all."""
        if self.metadata.token and self.metadata.remaining_item_count is None:
            raise RefusedError("the server does not say how many there are")
        return len(self.items) + (self.metadata.remaining_item_count or 0)


class _Sample(Struct):
    count: int  # of the objects that it stands for
    json_bytes: float
    stored_share: float
    shape: Shape


class _Name(Struct):
    name: str


class _Named(Struct):
    metadata: _Name


def count_objects(connection: Connection, served: Served) -> int:
    return connection.get(_Page, served.path(), _METADATA, limit=1).total


def current_version(connection: Connection, served: Served) -> str:
    version = connection.get(_Page, served.path(), _METADATA, limit=1).metadata.resource_version
    if version in ("", "0"):
        raise RefusedError("the server gives no version to watch from")
    return version


def namespace_names(connection: Connection, served: Served) -> list[str]:
    """Namespaces to sample from, shuffled the same way each time."""
    names, token = [], ""
    for _ in range(_NAMESPACE_PAGES):
        page = connection.get(_Page, served.path(), _METADATA, _LARGEST_PAGE, token)
        names += [msgspec.json.decode(item, type=_Named).metadata.name for item in page.items]
        if not (token := page.metadata.token):
            break
    random.Random(0).shuffle(names)
    return names


def mean_object(
    connection: Connection, served: Served, count: int, namespaces: Sequence[str]
) -> tuple[int, int, Shape]:
    """The mean bytes of an object as JSON and as stored, and its mean shape."""
    first = list(_first_objects(connection, served))
    if not first:
        raise RefusedError("its objects were deleted while it was being measured")
    sizes = [len(item) for item in first]
    limit = _page_size(max(sizes))
    samples = []
    if served.namespaced and len(sizes) < count:
        samples = list(_across_namespaces(connection, served, count, namespaces, min(limit, _OBJECTS_PER_NAMESPACE)))
    if not samples:
        share = _stored_share(connection, served, "", sizes[:limit])
        samples = [_Sample(count, fmean(sizes), share, _shape(served, first))]
    counts = [sample.count for sample in samples]
    json_bytes = fmean([sample.json_bytes for sample in samples], counts)
    stored_bytes = fmean([sample.json_bytes * sample.stored_share for sample in samples], counts)
    return round(json_bytes), round(stored_bytes), mean_shape([sample.shape for sample in samples], counts)


def _shape(served: Served, items: list[Raw]) -> Shape:
    try:
        return mean_shape([measure_shape(served.resource, msgspec.json.decode(item, type=dict)) for item in items])
    except (ValueError, msgspec.DecodeError, RecursionError):
        raise RefusedError("one of its objects cannot be read") from None


def _stored_share(connection: Connection, served: Served, namespace: str, json_sizes: list[int]) -> float:
    """etcd holds custom resources as JSON, and built-in kinds as protobuf, so ask for the same objects in that."""
    if not served.built_in:
        return 1
    return min(len(connection.get_bytes(served.path(namespace), _PROTOBUF, len(json_sizes))) / sum(json_sizes), 1)


def _first_objects(connection: Connection, served: Served) -> Iterator[Raw]:
    """Pages start at one object, and grow only while the objects stay small."""
    limit, token, objects, read, largest = 1, "", 0, 0, 1
    while objects < _SAMPLE_OBJECTS and read < _SAMPLE_BYTES:
        page = connection.get(_Page, served.path(), JSON, limit, token)
        sizes = [len(item) for item in page.items]
        yield from page.items
        if not sizes or not (token := page.metadata.token):
            return
        objects, read, largest = objects + len(sizes), read + sum(sizes), max(largest, *sizes)
        limit = min(4 * limit, _page_size(largest))


def _page_size(object_bytes: int) -> int:
    return max(1, min(_LARGEST_PAGE, _PAGE_BYTES // object_bytes))


def _across_namespaces(
    connection: Connection, served: Served, count: int, namespaces: Sequence[str], limit: int
) -> Iterator[_Sample]:
    """A list starts in the alphabet's first namespaces, whose objects may be unlike the rest."""
    covered = 0
    for asked, namespace in enumerate(namespaces[:_MOST_NAMESPACES]):
        if covered >= count or (asked >= _FEWEST_NAMESPACES and covered >= count * _ENOUGH):
            return
        page = connection.get(_Page, served.path(namespace), JSON, limit)
        if sizes := [len(item) for item in page.items]:
            covered += page.total
            share = _stored_share(connection, served, namespace, sizes)
            yield _Sample(page.total, fmean(sizes), share, _shape(served, page.items))
