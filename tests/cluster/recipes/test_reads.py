"""A recipe that reads once sees what the naive code sees, and asks less of the server."""

import re
from contextlib import ExitStack
from itertools import pairwise
from pathlib import Path

import pytest

from kubeheft._recipes import recipes
from lab.suggestions.job import APP, CALLS, NODE, Job, recipes_for
from lab.suggestions.relay import ApiRelay
from lab.suggestions.run import started
from lab.suggestions.shop import pod_name, pods, wait_for_the_cache

NAME = pod_name(1)


def for_each(suggestion):
    # An operator never ends, so those are in test_copies.py.
    return pytest.mark.parametrize("recipe", [each for each in recipes_for(suggestion) if not each.startswith("kopf/")])


def received(run, plural="pods"):
    return sum(len(each.reply) for each in run.relay.reads(plural))


@for_each("select")
def test_select_is_sent_only_the_matches(old, both, recipe):
    before, after = both(old, recipe)
    wanted = pods(old, query=f"labelSelector=app={APP}&fieldSelector=spec.nodeName={NODE}")
    assert before.result() == after.result() == wanted
    assert received(after) < received(before) / 4


@for_each("get")
def test_get_is_sent_one_object(old, both, start, recipe):
    before, after = both(old, recipe, argument=NAME)
    assert before.result() == after.result() == [f"{NAME}@"]
    assert received(after) < received(before) / 10

    missing = start(old, recipe, "after", argument="absent")
    assert missing.result() == []
    assert [each.status for each in missing.relay.reads()] == [404]


@for_each("count")
def test_count_is_sent_one_object_unless_it_selects(old, both, start, recipe):
    before, after = both(old, recipe)
    assert before.result() == after.result() == len(pods(old))
    assert received(after) < received(before) / 10

    selecting = start(old, recipe, "after", argument=f"app={APP}")
    assert selecting.result() == len(pods(old, query=f"labelSelector=app={APP}"))
    assert len(selecting.relay.reads()) == 2


@for_each("metadata")
def test_metadata_is_sent_no_specs(old, both, start, recipe):
    before, after = both(old, recipe)
    assert before.result() == after.result() == pods(old)
    assert received(after) < received(before) / 2
    # The server writes an empty list of metadata as null.
    assert start(old, recipe, "after", namespace="default").result() == []


@for_each("once")
def test_once_sends_one_request(old, both, recipe):
    names = [pod_name(number) for number in range(1, 6)]
    before, after = both(old, recipe, argument=",".join(names))
    assert before.result() == after.result() == [f"{name}@" for name in names]
    assert (len(before.relay.reads()), len(after.relay.reads())) == (len(names), 1)


@for_each("cache")
def test_cache_reads_nothing_from_etcd(old, start, recipe):
    def read_from_etcd(form):
        metric = "apiserver_storage_list_fetched_objects_total", '"/?pods"'
        earlier = old.metric(*metric)
        assert start(old, recipe, form).result() == expected
        return old.metric(*metric) - earlier

    wait_for_the_cache(old)
    expected = pods(old)
    assert (read_from_etcd("before"), read_from_etcd("after")) == (len(expected), 0)


@for_each("page")
def test_page_has_small_replies_and_outlasts_its_token(old, start, recipe):
    compactions, is_kubectl = [old.compact], recipe.startswith("kubectl/")  # kubectl fails then, as its recipe says.

    def expire_the_first_token(exchange):
        if "continue" in exchange.query and compactions and not is_kubectl:
            compactions.pop()()

    before, after = start(old, recipe, "before"), start(old, recipe, "after", expire_the_first_token)
    assert before.result() == after.result() == pods(old, namespace="")
    assert max(len(each.reply) for each in after.relay.reads()) < received(before) / 2
    assert [each.status for each in after.relay.reads()].count(410) == (0 if is_kubectl else 1)


@for_each("reuse")
def test_reuse_connects_or_discovers_once(old, both, recipe):
    before, after = both(old, recipe, argument=NAME)
    assert before.result() == after.result() == [f"{NAME}@"] * CALLS
    if recipe.startswith("kubernetes"):
        assert (len(before.relay.connections), len(after.relay.connections)) == (CALLS, 1)
    else:  # Go clients share connections by themselves.
        discoveries = [len(run.relay.exchanges) - CALLS for run in (before, after)]
        assert discoveries[0] == CALLS * discoveries[1] > 0


@for_each("uncached")
def test_uncached_starts_no_informer(old, both, recipe):
    for number in range(10):
        old.http.post("/api/v1/namespaces/shop/secrets", json={"metadata": {"name": f"secret-{number}"}})
    before, after = both(old, recipe, argument="secret-1")
    assert before.result() == after.result() == ["secret-1@"]
    assert [each.path for each in after.relay.reads("secrets")] == ["/api/v1/namespaces/shop/secrets/secret-1"]
    assert received(after, "secrets") < received(before, "secrets") / 4


@pytest.fixture(scope="module")
def retries(old):
    """All start at once, as each spends seconds asleep. The naive code fails more often, to show its pace."""
    with ExitStack() as stack:
        runs = {}
        for recipe in recipes_for("backoff"):
            for form, refusals in (("before", 8), ("after", 1)):
                relay, faults = ApiRelay(old), iter(["broken reply", *["unavailable"] * refusals])
                relay.intercept = lambda _, faults=faults: next(faults, None)
                runs[recipe, form] = stack.enter_context(started(Job(recipe, form), relay))
        yield runs


@for_each("backoff")
def test_backoff_pauses_longer_after_each_failure(old, retries, recipe):
    def pauses(run):
        return [second.arrived - first.arrived for first, second in pairwise(run.relay.reads())]

    before, after = retries[recipe, "before"], retries[recipe, "after"]
    assert before.result() == after.result() == pods(old)
    # A slow machine only lengthens a pause.
    first, second = pauses(after)
    assert first >= 0.5
    assert second >= 1
    assert min(pauses(before)) < first


def test_every_suggestion_has_a_test_here_or_beside():
    tests = "".join(path.read_text() for path in Path(__file__).parent.glob("test_*.py"))
    tested = set(re.findall(r'(?:for_each|recipes_for)\("(\w+)"', tests))
    assert {recipe.partition("/")[2] for recipe in recipes()} == tested
