"""What the server does for one query: the stages that its objects pass through."""

import math

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._server.cluster import Cluster, shape_of
from kubeheft._server.memory import Load, Stage
from kubeheft._server.query import Query
from kubeheft._server.reach import Reach, Skew, reach
from kubeheft._server.routes import Route, is_proxied, replays, route
from kubeheft._server.versions import Server

_LARGEST_BATCH = 10_000  # keys in one etcd read, when the server is filling a page
_WATCH_BUFFER = 12  # objects
_STREAM_CHUNK = 1_500_000  # bytes in one message of a streamed etcd read
_INDENTED = {"opaque": 1.0, "typed": 2.3, "custom": 2.3}  # the size of pretty JSON


class Work(Struct, frozen=True, kw_only=True):
    route: Route
    pages: int = 1
    objects_read: float = 0  # from etcd
    objects_returned: float = 0
    etcd_bytes: float = 0
    returned_bytes: float = 0
    allocated: tuple[Load, ...] = ()
    held: tuple[Load, ...] = ()  # while the client reads
    held_reading: float = 0  # bytes of etcd's response, live while it is decoded


def work_of(query: Query, server: Server, cluster: Cluster, skew: Skew) -> Work:
    chosen = route(query, server)
    if query.verb == "watch" and not replays(query, server):
        return Work(route=chosen)
    objects = reach(query, server, cluster, skew)
    first = _page(query, server, cluster, chosen, objects)
    if not (query.paged and chosen.limit and objects.matching > chosen.limit):
        return first

    following = replace(query, continue_token="next", resource_version="", resource_version_match="")
    later = _page(following, server, cluster, route(following, server), objects)
    repeats = objects.matching / chosen.limit - 1
    return replace(
        later,
        pages=1 + math.ceil(repeats),
        route=first.route if first.route.served_by == later.route.served_by else later.route,
        objects_read=first.objects_read + later.objects_read * repeats,
        objects_returned=objects.matching,
        etcd_bytes=first.etcd_bytes + later.etcd_bytes * repeats,
        returned_bytes=first.returned_bytes * (1 + repeats),
        allocated=(*first.allocated, *(_on_later_pages(load, repeats) for load in later.allocated)),
    )


def _on_later_pages(load: Load, repeats: float) -> Load:
    """Later pages find the first page's buffer in a pool, so they allocate as if they streamed."""
    stage = "json_streamed" if load.stage == "json_buffered" and load.shape != "custom" else load.stage
    return replace(load, stage=stage, objects=load.objects * repeats)


def _page(query: Query, server: Server, cluster: Cluster, chosen: Route, objects: Reach) -> Work:
    collection, shape = cluster.collection(query.resource), shape_of(query.resource)
    whole = Load("read", 0, shape, collection.stored_bytes, collection.json_bytes)
    returned = min(objects.matching, chosen.limit or math.inf)
    sent = replace(_metadata(whole) if query.metadata_only else whole, objects=returned)
    protobuf = query.encoding == "protobuf" and sent.shape != "custom"
    pretty = query.pretty.lower() in ("1", "t", "true") and not protobuf and query.verb != "watch"
    size = sent.stored_bytes if protobuf else sent.json_bytes * (_INDENTED[sent.shape] if pretty else 1)
    work = Work(route=chosen, objects_returned=returned, returned_bytes=returned * size)
    if is_proxied(query.resource):
        return work

    allocated, held = _writing(query, server, sent, protobuf, pretty)
    if chosen.served_by == "cache":
        return replace(work, allocated=allocated, held=held)
    read, batch = _batches(objects, chosen.limit)
    stage: Stage = "read_with_copy" if server.has("extra_read_copy") else "read"
    raw = batch * whole.stored_bytes
    if server.has("range_stream") and not (chosen.limit and (query.field_selector or query.label_selector)):
        stage, raw = "read_stream", min(raw, max(_STREAM_CHUNK, whole.stored_bytes))
    return replace(
        work,
        objects_read=read,
        etcd_bytes=read * whole.stored_bytes,
        allocated=(replace(whole, stage=stage, objects=read), *allocated),
        held=(replace(whole, stage="decoded", objects=returned), *held),
        held_reading=2 * raw,  # the gRPC message, and the values copied out of it
    )


def _writing(
    query: Query, server: Server, sent: Load, protobuf: bool, pretty: bool
) -> tuple[tuple[Load, ...], tuple[Load, ...]]:
    """What encoding the response allocates, and what it holds."""

    def through(stage: Stage, at_most: float = math.inf) -> Load:
        return replace(sent, stage=stage, objects=min(sent.objects, at_most))

    if query.verb == "watch":
        held = through("watch_backlog"), through("watch_buffers", _WATCH_BUFFER)
        return (through("watch_protobuf" if protobuf else "watch_json"),), held
    streamed = server.has("streaming_lists") and not pretty and not query.metadata_only
    held = through("items"), through("protobuf_body" if protobuf else "json_body", 1 if streamed else math.inf)
    if pretty:
        indented = replace(sent, stage="json_body", objects=sent.objects * (_INDENTED[sent.shape] - 1))
        return (through("json_buffered"), through("indent")), (*held, indented)
    return (through("protobuf" if protobuf else "json_streamed" if streamed else "json_buffered"),), held


def _metadata(whole: Load) -> Load:
    """Metadata is about half of a structured object, as managedFields mirrors the rest."""
    size = min(whole.json_bytes / 2, 500 if whole.shape == "opaque" else 10_000)
    return replace(whole, shape="typed", stored_bytes=size * 0.9, json_bytes=size)


def _batches(objects: Reach, limit: int) -> tuple[float, float]:
    """How many keys etcd sends to fill one page, and the most it sends at once. Each try doubles the batch."""
    needed = objects.in_scope * (limit / objects.matching if 0 < limit < objects.matching else 1)
    batch = limit or objects.in_scope
    read = batch
    while read < needed - 1e-6 and batch < _LARGEST_BATCH:
        batch = min(batch * 2, _LARGEST_BATCH)
        read += batch
    return min(max(read, needed), objects.in_scope), min(batch, objects.in_scope)
