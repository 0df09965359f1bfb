"""A program that reads one shard is not priced, or reported, as reading everything."""

import pytest

GO = """package main

import (
    metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
    "k8s.io/client-go/informers"
    "k8s.io/client-go/kubernetes"
)

const half = "shardRange(object.metadata.uid, '0x0000000000000000', '0x8000000000000000')"

func Run(cs kubernetes.Interface) {
    %s
}
"""
FACTORY = "informers.NewSharedInformerFactoryWithOptions(cs, 0, %s).Core().V1().Secrets().Informer()"
KOPF = """import kopf

@kopf.on.startup()
def configure(settings, **_):
    settings.watching.shard_selectors["secrets"] = mine()

@kopf.on.event("secrets")
def changed(**_): ...
"""
OFFICIAL = "from kubernetes import client\nclient.CoreV1Api().list_secret_for_all_namespaces(shard_selector=mine())\n"


@pytest.mark.parametrize(
    ("name", "source", "share"),
    [
        ("a.go", GO % 'cs.CoreV1().Secrets("").List(ctx, metav1.ListOptions{ShardSelector: half})', 0.5),
        ("a.go", GO % FACTORY % "informers.WithShardSelector(mine())", 0.25),
        (
            "a.go",
            GO % FACTORY % "informers.WithTweakListOptions(func(o *metav1.ListOptions) { o.ShardSelector = half })",
            0.5,
        ),
        ("a.py", KOPF, 0.25),
        ("a.py", OFFICIAL, 0.25),
    ],
    ids=["option", "factory", "tweak", "kopf", "keyword"],
)
def test_a_shard_is_priced_as_its_share(repo, name, source, share):
    repo.write(name, source)
    before, since = (
        repo.run("cost", "--format", "json", "--kube-version", version).json["requests"][0]["cost"]["returned_bytes"]
        for version in ("1.37", "1.38")
    )
    assert since == before * share
    assert not repo.found("--kube-version", "1.38", "--select", "unscoped-informer")
