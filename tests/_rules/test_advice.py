import itertools

import pytest
from kubeheft._rules.remedies import remedies
from msgspec.structs import replace

from kubeheft._facts import Library, Usage, Waste
from kubeheft._findings import rank
from kubeheft._holes import HOLE
from kubeheft._rules import Context, Fleet
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.reads.fetches_more_than_it_uses import remedy_for
from kubeheft._server import load_target

TARGETS = [None, "1.29", "1.32", "1.34"]
OPTIONS = [
    {},
    {"label_selector": "a=b"},
    {"resource_version": "0"},
    {"limit": "500", "paged": True},
    {"limit": "500", "paged": True, "label_selector": "a=b"},
]


def lists(make):
    resources = ["pods", "secrets", "nodes", "events", "storageclasses", "widgets"]
    for resource, scope, options in itertools.product(resources, ["cluster", "namespace"], OPTIONS):
        yield make.request(resource, scope=scope, **options)


def program(kube, replicas=1):
    return PricedFacts([], Context(load_target(kube), fleet_of=lambda *_: Fleet(replicas, is_stated=True)))


def as_grave(findings, as_this):
    return [each.message for each in findings if rank(each.severity) >= rank(as_this.severity)]


@pytest.mark.parametrize("replicas", [1, 100])
@pytest.mark.parametrize("kube", TARGETS)
def test_no_remedy_raises_a_finding_as_grave(make, check, kube, replicas):
    scales, taken = program(kube, replicas), 0
    for request in lists(make):
        for finding in check(request, kube=kube, replicas=replicas):
            offered = remedies(scales, request, finding.severity)
            assert not offered or offered[0].step[1:] in finding.advice
            for remedy in offered:
                assert as_grave(check(remedy.request, kube=kube, replicas=replicas), finding) == []
                taken += 1
    assert taken


@pytest.mark.parametrize("kube", TARGETS)
def test_whatever_fails_a_run_has_a_remedy(make, check, kube):
    scales = program(kube)
    for request in lists(make):
        for finding in check(replace(request, usage=Usage(feeds_write=True)), kube=kube):
            assert finding.severity == "note" or remedies(
                scales, replace(request, usage=Usage(feeds_write=True)), finding.severity
            )


@pytest.mark.parametrize("kube", TARGETS)
@pytest.mark.parametrize("kind", ["count", "name", "label", "field", "namespace"])
def test_waste_is_cured_with_the_step_that_follows(make, check, kube, kind):
    request = make.request(waste=Waste(kind, make.place(2), "status.phase"))
    [finding] = check(request, kube=kube)
    after = replace(remedy_for(program(kube), request, request.usage.waste).request, usage=Usage())
    if as_grave(check(after, kube=kube), finding):
        then = remedies(program(kube), after, finding.severity)[0]
        assert then.step[1:] in finding.advice
        after = then.request
    assert as_grave(check(after, kube=kube), finding) == []


@pytest.mark.parametrize("kube", TARGETS)
def test_dropping_an_ignored_version_is_advised_only_where_it_helps(make, check, kube):
    for request in lists(make):
        if request.paged and request.resource.plural != "events":
            version = make.request(resource_version="0").options.resource_version
            [finding] = check(replace(request, options=replace(request.options, resource_version=version)), kube=kube)
            assert finding.advice.startswith("Remove the limit") or as_grave(check(request, kube=kube), finding) == []


@pytest.mark.parametrize("kube", TARGETS)
@pytest.mark.parametrize("feeds_write", [True, False, None])
def test_the_cache_is_offered_with_its_price_and_only_where_it_gains(make, check, kube, feeds_write):
    offered = [
        (request.resource.plural, line)
        for request in lists(make)
        for finding in check(replace(request, usage=Usage(feeds_write=feeds_write)), kube=kube)
        for line in finding.advice.splitlines()
        if make.library.any_version in line
    ]
    assert bool(offered) == (kube != "1.34" and not feeds_write)
    assert all("stale" in line and plural != "events" for plural, line in offered)


def test_advice_names_nothing_that_the_library_lacks(make, check):
    bare = Library("bare", "python")
    extras = [{}, {"repeats": (make.repeat("timer"),)}, {"usage": Usage(waste=Waste("label", make.place(2), HOLE))}]
    for request, extra in itertools.product(lists(make), extras):
        for finding in check(replace(request, library=bare, **extra)):
            assert not any(word in finding.advice for word in ("None", "<", '"0"', "age it", "metadata"))


def test_the_best_remedy_comes_first(make, check):
    [everything], [few] = check(make.request()), check(make.request(label_selector="a=b"))
    assert everything.advice.startswith("Page it with <paging>")
    assert few.advice.startswith('Read from the watch cache with ResourceVersion: "0"')


@pytest.mark.parametrize(
    ("innermost_first", "advice"),
    [(("wait", "item"), "wait for all the items together"), (("item", "wait"), "List once, outside the loop")],
)
def test_a_list_that_each_item_waits_on_is_not_moved_out_of_the_loop(make, check, innermost_first, advice):
    [finding] = check(make.request(label_selector="a=b", repeats=tuple(map(make.repeat, innermost_first))))
    assert finding.code == "KH201"
    assert advice in finding.advice


def test_etcd_clients_with_their_own_endpoints_are_not_told_to_share_one(repo):
    repo.write("dial.py", "import etcd3\n\ndef dial(hosts):\n    return [etcd3.client(host=host) for host in hosts]\n")
    [finding] = repo.findings("--select", "KH401")
    assert "keep one client for each" in finding["advice"]
