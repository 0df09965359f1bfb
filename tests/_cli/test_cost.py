from tests.samples import ALL_PODS, GO_MOD, STORAGE_CLASSES, go, go_informer, python

LIST_WATCH = go(
    "cache.NewSharedInformer(&cache.ListWatch{",
    'ListFunc: func(o metav1.ListOptions) (runtime.Object, error) { return cs.CoreV1().Pods("").List(ctx, o) },',
    "}, &v1.Pod{}, 0)",
).replace('\t"context"', '\t"context"\n\tv1 "k8s.io/api/core/v1"\n\t"k8s.io/client-go/tools/cache"')

UNTRACEABLE = """package app

import (
\tv1 "k8s.io/api/core/v1"
\t"sigs.k8s.io/controller-runtime/pkg/client"
)

func Load(c client.Client) { c.List(nil, &v1.PodList{}) }
"""


def requests(repo, *flags):
    return repo.run("cost", "--format", "json", *flags).json["requests"]


def test_every_request_costliest_first(repo):
    repo.write("a.py", python(STORAGE_CLASSES, f"{ALL_PODS}  # noqa: KH101", 'api.list_namespaced_pod("a", limit=5)'))
    costliest, *rest = requests(repo)
    expected = {"path": "a.py", "line": 7, "source": "live", "verb": "list", "resource": "pods", "scope": "cluster"}
    assert costliest.items() >= expected.items()
    assert {each["url"] for each in rest} == {
        "/api/v1/namespaces/a/pods?limit=5",
        "/apis/storage.k8s.io/v1/storageclasses",
    }
    assert costliest["options"]["limit"] == {"state": "unset", "value": None}
    result = repo.run("cost")
    assert result.status == 0
    assert result.out.endswith("0 calls could not be resolved.\n")


def test_an_informer_lists_or_streams(repo):
    repo.write("a.go", go_informer("Pods"))
    repo.write("go.mod", GO_MOD.replace("0.33.1", "0.35.0"))
    verbs = [requests(repo, "--kube-version", version)[0]["verb"] for version in ("1.30", "1.35")]
    assert verbs == ["list", "watch"]


def test_a_list_watch_is_not_counted_beside_its_informer(repo):
    repo.write("a.go", LIST_WATCH)
    assert [each["source"] for each in requests(repo)] == ["informer", "informer"]
    assert "0 live requests and 1 informer in" in repo.run("cost").out


def test_a_call_of_unknown_source_is_listed_and_counted_as_unresolved(repo):
    repo.write("a.go", UNTRACEABLE)
    assert [each["source"] for each in requests(repo)] == ["unknown"]
    assert repo.run("cost").out.splitlines()[-1].startswith("1 call could not be resolved")
