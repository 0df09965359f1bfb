import pytest

from kubeheft._facts import UNKNOWN, EtcdRead, Option, Waste
from kubeheft._holes import HOLE

RESUMED = Option((HOLE,), unset=True)


@pytest.mark.parametrize(
    ("resource", "scope", "kind", "fields", "expected"),
    [
        ("pods", "cluster", "item", {}, "KH201 error"),
        ("roles", "namespace", "item", {}, "KH201 note"),
        ("pods", "namespace", "item", {"disjoint": True}, "KH101 note"),
        (None, "cluster", "item", {"disjoint": True}, "KH101 note"),
        ("nodes", "cluster", "timer", {"period": 1}, "KH202 error"),
        ("pods", "namespace", "timer", {"period": 1}, "KH202 warning"),
        ("pods", "namespace", "timer", {"period": 60}, "KH202 note"),
        ("services", "cluster", "timer", {}, "KH202 note"),
        ("services", "cluster", "event", {}, "KH202 note"),
        ("nodes", "cluster", "event", {}, "KH202 warning"),
        ("roles", "namespace", "reconcile", {}, "KH202 note"),
        ("pods", "namespace", "wait", {"period": 1}, "KH101 note"),
        ("nodes", "cluster", "request", {}, "KH202 warning"),
        ("roles", "namespace", "request", {}, "KH101 note"),
        ("events", "namespace", "timer", {"period": 0.1}, "KH105 warning"),
    ],
)
def test_a_repeated_list(make, verdict, resource, scope, kind, fields, expected):
    assert verdict(make.request(resource, scope=scope, repeats=(make.repeat(kind, **fields),))) == expected


def test_pages_do_not_make_polling_lighter(make, verdict):
    assert verdict(make.request(limit="500", paged=True, repeats=(make.repeat("timer", period=5),))) == "KH202 error"


@pytest.mark.parametrize(
    ("period", "doubts", "severity"), [(1, 1, "warning"), (1, 2, "note"), (0.02, 6, "warning"), (0.02, 9, "note")]
)
def test_each_doubt_halves_the_low_end(make, verdict, period, doubts, severity):
    repeats = (make.repeat("timer", period=period, doubts=doubts),)
    assert verdict(make.request(scope="namespace", repeats=repeats)) == f"KH202 {severity}"


def test_plain_calls_take_no_weight_away(make, verdict):
    repeats = (make.repeat("timer", period=1, through=(make.place(5),) * 9),)
    assert verdict(make.request(scope="namespace", repeats=repeats)) == "KH202 warning"


def test_a_list_that_stands_in_for_a_get_is_not_polling(make, verdict):
    by_name = {"field_selector": "metadata.name=a", "limit": "100", "default_limit": True, "paged": True}
    request = make.request("nodes", repeats=(make.repeat("event"), make.repeat("item")), **by_name)
    assert verdict(request) == ""
    assert verdict(request, select="KH109") == "KH109 note"


def test_polling_is_priced_by_the_minute(make, check):
    [finding] = check(make.request("nodes", repeats=(make.repeat("timer", period=5),)), kube="1.34")
    assert finding.message == "A list of all nodes is sent every 5 s: 840 MB returned a minute"
    assert [via.place for via in finding.via] == [make.place(90)]


def test_a_list_that_starts_a_watch_is_not_polling(make, verdict):
    loop = make.repeat("forever")
    watch = make.request(verb="watch", place=make.place(2), resource_version=HOLE, reopened=loop.place)
    assert verdict(make.request(repeats=(loop,)), watch, select="KH202") == ""


def test_a_tight_retry_is_a_warning_however_small(make, verdict):
    read = EtcdRead(place=make.place(), library=make.library, verb="range", tight_retry=make.place(9))
    assert verdict(read) == verdict(make.request("roles", tight_retry=make.place(9))) == "KH203 warning"


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "KH204 error"),
        ({"resource_version": "0"}, "KH204 error"),
        ({"scope": "namespace"}, "KH204 note"),
        ({"resource_version": RESUMED}, ""),
        ({"resource_version": UNKNOWN}, ""),
        ({"resource_version": RESUMED, "label_selector": "a=b"}, "KH204 note"),
        ({"resource_version": RESUMED, "label_selector": "a=b", "allow_watch_bookmarks": "true"}, ""),
    ],
)
def test_a_reopened_watch(make, verdict, fields, expected):
    assert verdict(make.request(verb="watch", reopened=make.place(9), long_lived=True, **fields)) == expected


def test_a_short_watch_needs_no_bookmarks(make, verdict):
    assert verdict(make.request(verb="watch", label_selector="a=b")) == ""


def test_the_worst_selected_rule_stands_for_a_call(make, verdict):
    counted = make.request(label_selector="a=b", waste=Waste("count", make.place(2)))
    assert verdict(counted, kube="1.30") == "KH103 error"
    assert verdict(counted, select="KH108 KH202") == "KH108 note"
