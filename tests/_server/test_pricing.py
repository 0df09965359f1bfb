from functools import partial

from kubeheft._facts import (
    UNKNOWN,
    Informer,
    Library,
    Option,
    Options,
    Place,
    Request,
    Resource,
    WatchListSetting,
)
from kubeheft._holes import HOLE
from kubeheft._server import MOST_STARTS, estimate, load_target, starts_that_fit, surge
from kubeheft._server.fleet import Crowd

PODS = Resource("pods", "")
COMMON = {"place": Place("a.go", 1, 1, 2, 1, 1, 0, 1), "library": Library("client-go", "go")}
TARGET = load_target()


def request(resource=PODS, scope="cluster", paged=False, source="live", **options):
    given = {name: Option((value,)) if isinstance(value, str) else value for name, value in options.items()}
    fact = Request(
        **COMMON, verb="list", resource=resource, scope=scope, paged=paged, source=source, options=Options(**given)
    )
    return estimate(fact, TARGET)


def informer(enabled, resource=PODS):
    options = Options(resource_version=Option(("0",)), limit=Option(("500",)))
    setting = WatchListSetting("", enabled)
    return estimate(Informer(**COMMON, resource=resource, scope="cluster", options=options, watch_list=setting), TARGET)


def test_a_walk_holds_one_page_and_reads_them_all():
    walk, page = request(limit="500", paged=True), request(limit="500")
    assert walk.on("1.30").held_bytes == page.on("1.30").held_bytes
    assert (walk.on("1.30").pages, walk.on("1.30").etcd_bytes) == (200, 10**9)
    assert (walk.on("1.32").served_by, walk.on("1.32").objects_read) == ("etcd", 99_500)
    assert (walk.on("1.34").served_by, walk.on("1.34").etcd_bytes) == ("cache", 0)


def test_a_walk_that_fits_one_page_stays_in_the_cache():
    assert request(Resource("storageclasses"), limit="500", paged=True).on("1.32").served_by == "cache"


def test_any_version_turns_a_walk_into_one_response():
    cost = request(limit="500", resource_version="0", paged=True).on("1.30")
    assert (cost.pages, cost.limit_honoured, cost.objects_returned) == (1, False, 100_000)


def test_a_cached_read_is_free():
    assert {(cost.weight, cost.memory_bytes.high) for cost in request(source="cache").costs} == {(0, 0)}


def test_what_is_unknown_is_priced_at_its_costliest_and_never_rejected():
    assert request(resource_version=UNKNOWN, label_selector=UNKNOWN, limit=UNKNOWN).worst == request().worst
    for priced in (
        request(resource_version=UNKNOWN, resource_version_match="NotOlderThan"),
        request(resource_version=HOLE, limit=HOLE, field_selector=HOLE, label_selector=f"a in ({HOLE}),{HOLE}"),
        request(Resource("widgets", "example.com"), field_selector="spec.colour=red"),
        request(resource=None, field_selector="spec.colour=red"),
    ):
        assert not priced.versions_served_by("rejected")
        assert priced.worst.weight > 0


def test_the_costliest_branch_stands_for_a_call():
    assert request(resource_version=Option(("0",), unset=True)).worst == request().worst


def test_an_unknown_scope_is_one_namespace_if_the_kind_has_any():
    assert request(scope="unknown").query.url == "/api/v1/namespaces/{?}/pods"
    assert request(Resource("nodes"), scope="unknown").worst.objects_returned == 4000


def test_an_informer_streams_where_both_sides_can():
    streaming, classic = informer(True), informer(False)
    assert [version for version in TARGET.versions if streaming.on(version) != classic.on(version)] == list(
        TARGET.versions_with("watch_list")
    )
    assert streaming.on("1.32").held_bytes < classic.on("1.32").held_bytes / 10
    assert informer(None) == classic


def test_an_events_informer_pages_through_etcd():
    cost = informer(False, Resource("events")).worst
    assert (cost.served_by, cost.pages) == ("etcd", 300)


def test_starts_that_fit_is_the_last_count_under_the_limit():
    def starting(sent, count):
        return surge([Crowd(each, count) for each in sent], TARGET)

    start, memory = [request(), informer(False)], 200 * 10**9
    count = starts_that_fit(partial(starting, start), memory)
    assert count > 1
    assert starting(start, count).peak_bytes <= memory < starting(start, count + 1).peak_bytes
    assert starting(start, 3).etcd_bytes == 3 * 10**9
    assert starts_that_fit(partial(starting, start), starting(start, 0).resting_bytes) == 0
    assert starts_that_fit(partial(starting, [request(source="cache")]), memory) == MOST_STARTS
