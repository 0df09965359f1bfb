"""The recipes for the official Python client also work on an old one, which sends None as a word."""

import json

import pytest

from kubeheft._recipes import recipes
from lab import install
from lab.suggestions.job import APP, NAMESPACE, NODE, PAGE_SIZE
from lab.suggestions.shop import pod_name, pods
from tests.samples import must

PROGRAM = """
import json, runpy, sys
from kubernetes import client, config, dynamic

kubeconfig, path, expression = sys.argv[1:]
configuration = client.Configuration()
config.load_kube_config(kubeconfig, client_configuration=configuration)
api = (dynamic.DynamicClient if ".dynamic" in path else client.CoreV1Api)(client.ApiClient(configuration))
print(json.dumps(eval(expression, runpy.run_path(path) | {"api": api, "configuration": configuration})))
"""
NAME = pod_name(1)
SELECTED = f"labelSelector=app={APP}&fieldSelector=spec.nodeName={NODE}"
# Each call, and what it should give.
CALLS = {
    "page": (f"len(list(each_pod(api, {PAGE_SIZE})))", lambda shop: len(pods(shop, ""))),
    "count": (f"count_pods(api, {NAMESPACE!r})", lambda shop: len(pods(shop))),
    "get": (f"find_pod(api, {NAMESPACE!r}, 'absent')", lambda _: None),
    "once": (f"len(find_pods(api, {NAMESPACE!r}, [{NAME!r}, 'absent']))", lambda _: 1),
    "cache": (f"bool(possibly_stale_pods(api, {NAMESPACE!r}))", lambda _: True),
    "backoff": (f"len(list_pods_with_backoff(api, {NAMESPACE!r}))", lambda shop: len(pods(shop))),
    "reuse": (f"[(r := PodReader(configuration)).read({NAMESPACE!r}, {NAME!r}).kind, r.close()][0]", lambda _: "Pod"),
    "select": (
        f"len(app_pods_on_node(api, {NAMESPACE!r}, {NODE!r}, {APP!r}))",
        lambda shop: len(pods(shop, query=SELECTED)),
    ),
}


@pytest.fixture(scope="module")
def python():
    return install.python_with_old_client()


@pytest.mark.parametrize("recipe", [name for name in recipes() if name.startswith(("kubernetes/", "kubernetes."))])
def test_a_recipe_works_on_the_old_client_or_names_a_later_one(old, python, tmp_path, recipe):
    path, suggestion = recipes()[recipe], recipe.partition("/")[2]
    if suggestion not in CALLS:
        assert "It needs kubernetes " in path.read_text()
        return
    call, wanted = CALLS[suggestion]
    printed = must(python, "-B", "-c", PROGRAM, old.kubeconfig("client"), path, call, env={"TMPDIR": str(tmp_path)})
    assert json.loads(printed) == wanted(old)
