"""With no version given, a list that sets no resourceVersion is told so, whichever rule stands there."""

import pytest

from kubeheft._facts import UNKNOWN, Waste


@pytest.fixture
def faults(make):
    return {
        "KH101": {"resource": "namespaces", "is_only_shown": True},
        "KH103": {"field_selector": "spec.nodeName=a"},
        "KH104": {},
        "KH107": {"limit": "100"},
        "KH108": {"waste": Waste("first", make.place())},
        "KH201": {"repeats": (make.repeat("item", alike=True),)},
        "KH202": {"repeats": (make.repeat("timer", period=5),)},
        "KH203": {"tight_retry": make.place(80)},
    }


@pytest.mark.parametrize("code", ["KH101", "KH103", "KH104", "KH107", "KH108", "KH201", "KH202", "KH203"])
def test_every_rule_says_it_once(make, check, faults, code):
    [finding] = check(make.request(**faults[code]))
    assert finding.code == code
    assert finding.message.count("sets no resourceVersion") == finding.message.count("on 1.24-1.30") == 1


def test_later_pages_read_etcd_for_longer(make, check, faults):
    [finding] = check(make.request(limit="500", paged=True, **faults["KH202"]))
    assert finding.message.endswith("reads etcd on 1.24-1.30, and after its first page on 1.31-1.33")


def test_an_old_etcd_is_read_on_every_release(make, check):
    assert check(make.request(), etcd="3.5.9")[0].message.endswith("so it reads etcd on 1.24-1.38")


def test_events_are_not_promised_a_cache(make, check):
    assert check(make.request("events"))[0].message.endswith("on every release even with one")


@pytest.mark.parametrize(
    ("options", "kube"), [({"resource_version": "0"}, None), ({"resource_version": UNKNOWN}, None), ({}, "1.34")]
)
def test_it_is_not_said_where_it_is_untrue_or_makes_no_difference(make, check, options, kube):
    [finding] = check(make.request(**options), kube=kube)
    assert "resourceVersion" not in finding.message
