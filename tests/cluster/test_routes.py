"""The model's routes and rejections, against what the server's own metrics say it did."""

import itertools
import random
from urllib.parse import urlencode

import pytest

from kubeheft._api import RESOURCES
from kubeheft._facts import Resource
from kubeheft._server import accepted_fields, estimate, load_target, parse_url
from lab import install, objects
from lab.api_tables import CANDIDATE_FIELDS, selectable_fields
from lab.cluster import running
from lab.load import NAMESPACES, NODES, load

PATHS = {"pods": "/api/v1/pods", "events": "/api/v1/events", "widgets": "/apis/lab.example.com/v1/widgets"}
COUNT, LIMIT = 600, 100


def predicted(cluster, url):
    profile = cluster.folder / "profile.toml"
    profile.write_text(f"nodes = {NODES}\nnamespaces = {NAMESPACES}\nresources.pods.count = {COUNT}\n")
    return estimate(parse_url(url), load_target(cluster.version, cluster.etcd_version, str(profile))).worst


def objects_from_etcd(cluster, plural):
    # From 1.37 this metric also has series for the watch cache.
    return cluster.metric("apiserver_storage_list_fetched_objects_total", f"^(?!.*watchcache).*{plural}")


def observed(cluster, url, plural):
    """Who served a list, whether its limit held, and how many objects came from etcd."""
    before = objects_from_etcd(cluster, plural)
    response = cluster.http.get(url)
    if response.is_error:
        return "rejected", None, 0
    read = objects_from_etcd(cluster, plural) - before
    return "etcd" if read else "cache", len(response.json()["items"]) <= LIMIT if "limit=" in url else None, read


def url_of(path, **parameters):
    return f"{path}?{urlencode({name: value for name, value in parameters.items() if value != ''})}"


def assert_list_routes(cluster, plural, with_history=True):
    path = PATHS[plural]
    first = cluster.get(f"{path}?limit={LIMIT}")["metadata"]
    cached = cluster.get(f"{path}?limit={LIMIT}&resourceVersion=0")["metadata"]["resourceVersion"]
    versions = ["", "0", cached, "abc"]
    tokens = ["", first["continue"]] if with_history else [""]
    wrong = []
    for version, match, limit, token in itertools.product(versions, ["", "Exact", "NotOlderThan"], ["", LIMIT], tokens):
        url = url_of(path, resourceVersion=version, resourceVersionMatch=match, limit=limit, **{"continue": token})
        cost, seen = predicted(cluster, url), observed(cluster, url, plural)
        if (cost.served_by, cost.limit_honoured) != seen[:2]:
            wrong.append((url, cost.served_by, cost.limit_honoured, seen))
    assert wrong == []


@pytest.mark.parametrize("plural", PATHS)
def test_every_combination_of_list_options(cluster, plural):
    assert_list_routes(cluster, plural)


def test_old_etcd_keeps_plain_lists_and_watch_lists_from_the_cache(version):
    with running(version, install.OLD_ETCD) as cluster:
        load(cluster, "pods", objects.pod(3), COUNT)
        assert observed(cluster, "/api/v1/pods", "pods")[0] == "etcd"
        # Where a later page goes depends on whether a pod was the last thing written.
        assert_list_routes(cluster, "pods", with_history=False)
        url = (
            "/api/v1/pods?watch=true&sendInitialEvents=true&resourceVersionMatch=NotOlderThan&allowWatchBookmarks=true"
        )
        assert not watch_starts(cluster, url)
        assert predicted(cluster, url).served_by == "rejected"


@pytest.mark.parametrize(
    "url",
    [
        "/api/v1/pods",
        "/api/v1/namespaces/ns-01/pods",
        "/api/v1/pods?labelSelector=app%3Dapp-007",
        "/api/v1/pods?fieldSelector=spec.nodeName%3Dnode-007",
        "/api/v1/pods?fieldSelector=metadata.namespace%3Dns-01",
        "/api/v1/pods?fieldSelector=metadata.name%3Dobj-000001",
        "/api/v1/namespaces/ns-01/pods?fieldSelector=metadata.name%3Dobj-000001",
        "/api/v1/pods?limit=100",
    ],
)
def test_objects_read_from_etcd(cluster, url):
    cost, (served_by, _, read) = predicted(cluster, url), observed(cluster, url, "pods")
    assert (cost.served_by, cost.objects_read) == (served_by, read)


@pytest.mark.parametrize("query", ["", "?resourceVersion=0"])
def test_get(cluster, query):
    def etcd_gets():
        return cluster.metric("etcd_request_duration_seconds_count", r'operation="get".*(pods|core\.Pod)"')

    url, before = f"/api/v1/namespaces/ns-01/pods/obj-000001{query}", etcd_gets()
    cluster.get(url)
    assert predicted(cluster, url).served_by == ("etcd" if etcd_gets() > before else "cache")


def watch_starts(cluster, url):
    with cluster.http.stream("GET", f"{url}&timeoutSeconds=1") as response:
        return response.is_success and '"type":"ERROR"' not in next(response.iter_lines(), "")


def test_every_combination_of_watch_options(cluster):
    for version, match, initial in itertools.product(["", "0"], ["", "Exact", "NotOlderThan"], ["", "true", "false"]):
        options = {"resourceVersion": version, "resourceVersionMatch": match, "sendInitialEvents": initial}
        url = url_of("/api/v1/secrets", watch="true", allowWatchBookmarks="true", **options)
        assert (predicted(cluster, url).served_by != "rejected") == watch_starts(cluster, url), url


def test_selectable_fields_of_every_served_kind(cluster):
    target = load_target(cluster.version)
    checked = 0
    for resource in RESOURCES:
        root = f"/apis/{resource.group}" if resource.group else "/api"
        path = f"{root}/{resource.versions[0]}/{resource.plural}"
        if resource.plural != "componentstatuses" and cluster.http.get(f"{path}?limit=1").is_success:
            expected = accepted_fields(Resource(resource.plural, resource.group), target.servers[0], target.cluster)
            assert set(expected) <= set(CANDIDATE_FIELDS)
            assert set(selectable_fields(cluster, path)) == set(expected), path
            checked += 1
    assert checked > 40


PIECES = {
    "labelSelector": [
        "a",
        "b/c",
        "B.x/c",
        "in",
        "notin",
        "1",
        "-",
        "x" * 64,
        " ",
        " ",
        ",",
        "=",
        "==",
        "!=",
        "!",
        "(",
        ")",
        ">",
        " in (",
        "a=b",
    ],
    "fieldSelector": ["metadata.name", "type", "type=", "a", " ", ",", "=", "==", "!=", "!", "\\", "\\,", "\\="],
}


@pytest.mark.parametrize("parameter", PIECES)
def test_selectors_are_refused_as_the_server_refuses_them(cluster, parameter):
    generator = random.Random(0)
    for _ in range(1500):
        selector = "".join(generator.choices(PIECES[parameter], k=generator.randint(1, 5)))
        url = url_of("/api/v1/namespaces/default/secrets", resourceVersion="0", **{parameter: selector})
        refused = cluster.http.get(url).is_error
        assert (estimate(parse_url(url), load_target(cluster.version)).worst.served_by == "rejected") == refused, (
            selector
        )
