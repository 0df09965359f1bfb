"""Set KUBEHEFT_FUZZ to a number of examples to run these at length, from a fresh seed."""

import os
from collections import Counter
from urllib.parse import quote

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from kubeheft._errors import InputError
from kubeheft._facts import Resource
from kubeheft._holes import HOLE
from kubeheft._server import PRESETS, Query, ResourceSize, estimate, key_of, load_target, parse_url
from kubeheft._server.query import PARAMETERS

AT_LENGTH = int(os.environ.get("KUBEHEFT_FUZZ", 0))
seeded = settings(
    max_examples=AT_LENGTH or 150,
    derandomize=not AT_LENGTH,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
TARGET = load_target("1.24,1.30,1.32,1.33,1.34,1.37,1.38")

queries = st.builds(
    Query,
    verb=st.sampled_from(["list", "list", "watch", "get"]),
    resource=st.sampled_from([Resource("pods"), Resource("secrets"), Resource("events"), Resource("widgets", "a.io")]),
    namespace=st.sampled_from(["", "a"]),
    resource_version=st.sampled_from(["", "", "0", "7"]),
    limit=st.sampled_from(["", "1", "20", "500", "30000"]),
    field_selector=st.sampled_from(["", "", "spec.nodeName=a", "metadata.name=a", "metadata.namespace=a"]),
    label_selector=st.sampled_from(["", "", "a=b", "a!=b"]),
    encoding=st.sampled_from(["json", "protobuf"]),
    metadata_only=st.booleans(),
    paged=st.booleans(),
    from_code=st.just(True),
)


def figures(query, target):
    return [
        figure
        for cost in estimate(query, target).costs
        for figure in (cost.etcd_bytes, cost.returned_bytes, cost.held_bytes, cost.memory_bytes.expected)
    ]


def assert_no_fall(query, smaller, larger):
    assert all(
        before <= after + 1 for before, after in zip(figures(query, smaller), figures(query, larger), strict=True)
    )


@seeded
@given(queries, st.tuples(*[st.integers(0, 200_000)] * 3), st.tuples(*[st.integers(0, 50_000)] * 3))
def test_cost_never_falls_as_objects_multiply_or_swell(query, start, growth):
    def holding(*numbers):
        return replace(
            TARGET, cluster=replace(TARGET.cluster, collections={key_of(query.resource): ResourceSize(*numbers)})
        )

    assert_no_fall(query, holding(*start), holding(*map(sum, zip(start, growth, strict=True))))


@seeded
@given(queries)
def test_cost_never_falls_from_one_preset_to_the_next(query):
    small, medium, large = (replace(TARGET, cluster=load_target(cluster=name).cluster) for name in PRESETS)
    assert_no_fall(query, small, medium)
    assert_no_fall(query, medium, large)


@seeded
@given(queries)
def test_the_range_holds_the_estimate(query):
    for cost in estimate(query, TARGET).costs:
        assert cost.memory_bytes.low <= cost.memory_bytes.expected <= cost.memory_bytes.high
        assert cost.held_bytes <= cost.memory_bytes.expected


def soup(*pieces):
    return st.lists(st.sampled_from(pieces) | st.text(max_size=2), max_size=8).map("".join)


values = soup(*"=!,()<> \\-0", "in", "a", "1", "9" * 19, "9" * 5000, "metadata.name=", "Exact", "true", HOLE, "\udcff")
paths = st.sampled_from(["/api/v1/pods", "/apis/a.io/v1/namespaces/a/things"]) | soup(
    "/api/v1", "/apis/apps/v1", "/namespaces", "/pods", "/watch", "/", "%", "%2F", "http://", "[", "#", HOLE
)


def assert_one_line(error):
    assert str(error).isprintable()


def assert_both_happen(outcomes):
    assert len(outcomes) == 2 and min(outcomes.values()) >= 5, outcomes


@seeded
@given(paths, st.dictionaries(st.sampled_from([*PARAMETERS, "watch"]), values, max_size=3))
def test_any_url_gets_an_answer_or_one_line(path, parameters):
    url = (
        path + "?" + "&".join(f"{name}={quote(value, errors='surrogateescape')}" for name, value in parameters.items())
    )
    try:
        query = parse_url(url)
    except InputError as error:
        assert_one_line(error)
    else:
        assert estimate(query, TARGET).worst.reason.isprintable()
        assert query.url.isascii()


# Soup alone is hardly ever a version.
versions = st.sampled_from(["", "v", ">=", "<", "!=", "1.24-"]).flatmap(
    lambda head: st.from_regex(r"1\.[23][0-9](\.[0-9])?|3\.[4-6]\.[0-9]{1,2}", fullmatch=True).map(head.__add__)
)


@pytest.mark.parametrize("program", ["kube", "etcd"])
def test_any_version_gives_a_target_or_one_line(program):
    outcomes = Counter()

    @seeded
    @given(versions | soup(">=", "<", "!=", "=", "v", "1.", "1.30", "3.5.", "2", "9" * 5000, ",", "-", " ", "+", "x"))
    def check(text):
        try:
            assert load_target(*((text, None) if program == "kube" else (None, text))).versions
            outcomes["target"] += 1
        except InputError as error:
            assert_one_line(error)
            outcomes["refused"] += 1

    check()
    assert_both_happen(outcomes)


keys = st.sampled_from(["schema", "nodes", "kube_version", "resources", "resources.pods"]) | st.builds(
    "resources.{}.{}".format,
    st.sampled_from(["pods", "nodes", "po", '"a.b"', '"a."', '""', '"."', '"a\\n.b"', "a.b"]),
    st.sampled_from([*ResourceSize.__struct_fields__, "x"]),
)
literals = st.sampled_from(
    ["0", "1", "0.4", "1e12", "inf", "0x" + "f" * 5000, "[]", "['a']", "[1]", "{}", "'1.30'", "2026-01-01"]
)


# Keys and literals drawn apart hardly ever make a profile.
sizes = st.dictionaries(
    st.sampled_from(["nodes", "namespaces"])
    | st.builds(
        "resources.{}.{}".format,
        st.sampled_from(["pods", "secrets", "events", '"widgets.a.io"']),
        st.sampled_from(["count", "json_bytes", "stored_bytes"]),
    ),
    st.sampled_from(["0", "1", "0.4", "1e12"]),
    min_size=1,
)


def test_any_profile_can_be_priced_or_gets_one_line(tmp_path):
    outcomes = Counter()

    @seeded
    @given(st.dictionaries(keys, literals, max_size=3) | sizes, st.just(b"") | st.binary(max_size=4), queries)
    def check(table, junk, query):
        (tmp_path / "c.toml").write_bytes(junk + "\n".join(f"{key} = {value}" for key, value in table.items()).encode())
        try:
            target = load_target(cluster="c.toml", base=tmp_path)
        except InputError as error:
            assert_one_line(error)
            outcomes["refused"] += 1
        else:
            assert min(figures(query, target)) >= 0
            outcomes["priced"] += 1

    check()
    assert_both_happen(outcomes)
