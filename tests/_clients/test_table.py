"""A library that is only a table, and the list that client modules stand in."""

import sys
from pathlib import Path
from types import SimpleNamespace

from kubeheft._clients import registry
from kubeheft._clients.query import Arg
from kubeheft._clients.table import LibraryTable, Namespace, Sends
from kubeheft._facts import Library

GO = """package main

import (
	"example.org/lister"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
)

func everywhere(client *lister.Client) {
	selector := fields.OneTermEqualSelector("type", "tls").String()
	client.Fetch(&corev1.SecretList{}, metav1.NamespaceAll, metav1.ListOptions{FieldSelector: selector})
	client.Fetch(&corev1.PodList{}, "shop", metav1.ListOptions{Limit: 5})
	other.Fetch(&corev1.PodList{}, "", metav1.ListOptions{})
}
"""


def test_a_go_library(repo, monkeypatch):
    row = Sends(
        names=("Fetch",),
        callee=r"example\.org/lister\.Client\(\)\.Fetch",
        verb="list",
        resource=Arg(0),
        namespace=Namespace(Arg(1), all_text=""),
        options={"limit": Arg(2, field="Limit"), "field_selector": Arg(2, field="FieldSelector")},
    )
    table = LibraryTable(Library("lister", "go"), "lister", row)
    monkeypatch.setitem(sys.modules, "kubeheft._clients.go.lister", SimpleNamespace(find=table.find))
    monkeypatch.setitem(registry._MODULES, "go.lister", ("example.org/lister",))
    repo.write("a.go", GO)
    assert [entry["url"] for entry in repo.run("cost", "--format", "json").json["requests"]] == [
        "/api/v1/secrets?fieldSelector=type%3Dtls",
        "/api/v1/namespaces/shop/pods?limit=5",
    ]


def test_every_module_that_finds_facts_is_listed():
    top = Path(registry.__file__).parent
    paths = (path for language in ("go", "python") for path in (top / language).rglob("*.py"))
    finding = (path for path in paths if any(form in path.read_text() for form in ("\ndef find(", "\nfind = ")))
    assert {".".join(path.relative_to(top).with_suffix("").parts) for path in finding} == set(registry._MODULES)


def test_a_result_is_followed_out_of_its_response(repo):
    repo.write("a.py", "import hikaru.model.rel_1_28 as m\nprint(len(m.PodList.listPodForAllNamespaces().obj.items))\n")
    assert repo.found("--select", "KH108") == ["a.py:2 KH108"]


def test_the_events_of_hikaru_are_of_the_api_that_their_selector_fits(repo):
    call = 'm.EventList.listNamespacedEvent("a", field_selector="%s.kind=Pod")\n'
    repo.write("a.py", f"import hikaru.model.rel_1_28 as m\n{call % 'regarding'}{call % 'involvedObject'}")
    urls = {entry["url"].partition("/namespaces")[0] for entry in repo.run("cost", "--format", "json").json["requests"]}
    assert (urls, repo.found("--select", "KH106")) == ({"/api/v1", "/apis/events.k8s.io/v1"}, [])
