"""What `check` says of the requests that libraries send for their callers. fixtures/shapes has what they send."""

import pytest

from kubeheft._clients.shared.kubectl_get import Command
from kubeheft._holes import HOLE
from kubeheft._prefilter import may_matter

GO = """package main

import (
	"time"

	"helm.sh/helm/v3/pkg/action"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/kubectl/pkg/drain"
)

func run(clients kubernetes.Interface, name string) {
	config := new(action.Configuration)
	config.Init(nil, "", "", nil)
	for range time.Tick(10 * time.Second) {
		%s
	}
}
"""
KNATIVE = """package main

import (
	"flag"

	_ "knative.dev/pkg/client/injection/kube/informers/core/v1/secret"
	"knative.dev/pkg/injection"
)

func main() {
	%s
}
"""
SCOPED = "injection.WithNamespaceScope(nil, %s)"
DELETE_NODES = "clients.CoreV1().Nodes().DeleteCollection(nil, metav1.DeleteOptions{}, metav1.ListOptions{%s})"


def test_helms_list_on_a_timer_is_polling_and_says_what_is_assumed(repo):
    repo.write("a.go", GO % "action.NewList(config).Run()")
    [finding] = repo.findings()
    assert (finding["code"], finding["severity"]) == ("KH202", "warning")
    assert not any(option in finding["advice"] for option in ("Limit", "Selector", "ResourceVersion"))
    assert any("share is assumed" in step["note"] for step in finding["via"])


def test_a_drain_scans_etcd_unless_it_is_paged(repo):
    repo.write("a.go", GO % "drain.RunNodeDrain(&drain.Helper{}, name)")
    [finding] = repo.findings("--kube-version", "1.30")
    assert (finding["code"], finding["severity"]) == ("KH103", "error")
    repo.write("a.go", GO % "drain.RunNodeDrain(&drain.Helper{ChunkSize: 500}, name)")
    assert "error" not in [finding["severity"] for finding in repo.findings("--kube-version", "1.30")]


@pytest.mark.parametrize("call", ["action.NewUpgrade(config).Run(name, nil, nil)", DELETE_NODES % ""])
def test_a_write_on_a_timer_is_never_told_to_read_a_cache_or_to_page(repo, call):
    repo.write("a.go", GO % call)
    [finding] = repo.findings()
    assert finding["code"] in ("KH101", "KH103")
    assert not any(word in finding["advice"].lower() for word in ('"0"', "informer", "keep", "page it"))


def test_a_deletion_in_batches_is_not_a_truncated_list(repo):
    repo.write("a.go", GO % (DELETE_NODES % "Limit: 100"))
    assert repo.found() == []


@pytest.mark.parametrize(
    ("flag", "step"), [("--sort-by=.metadata.name", "dropping --sort-by"), ("--chunk-size=0", "--chunk-size=500")]
)
def test_kubectl_is_told_to_undo_what_switched_its_paging_off(repo, flag, step):
    repo.write("a.py", f"import os\nos.system('kubectl get pods -A -o json {flag}')\n")
    [finding] = repo.findings()
    assert finding["severity"] == "error"
    assert step in finding["advice"].splitlines()[0]


def test_a_command_is_reported_where_it_is_spelt(repo):
    repo.write("shell.py", "import subprocess\ndef run(line):\n    return subprocess.run(line, shell=True)\n")
    repo.write("a.py", "from shell import run\nrun('oc get pods -A --chunk-size=0')\nrun('oc get no --sort-by=.x')\n")
    assert sorted(repo.found("--kube-version", "1.34")) == ["a.py:2 KH104", "a.py:3 KH104"]
    assert may_matter(b"run('oc get no')")


@pytest.mark.parametrize(("flags", "found"), [("-A -l app={each}", ["a.py:4 KH201"]), ("-n {each}", [])])
def test_a_loop_of_commands_is_a_fault_if_each_reads_the_same_objects(repo, flags, found):
    repo.write("a.py", f"import os\ndef f(all):\n    for each in all:\n        os.system(f'kubectl get po {flags}')\n")
    assert repo.found("--select", "KH201") == found


@pytest.mark.parametrize(
    ("line", "is_table"), [("", True), ("-owide", True), ("-o name", False), ("--sort-by=.x", False)]
)
def test_only_a_plain_table_leaves_out_the_objects(line, is_table):
    [asked] = Command(("kubectl", "get", "pods", *line.split())).asked()
    assert asked.is_table == is_table


@pytest.mark.parametrize(
    ("line", "asked"),
    [
        ("kubectl get -Aw po", [("list", "pods", None), ("watch", "pods", None)]),
        ("kubectl get po -A=false -n=shop", [("list", "pods", "shop")]),
        ("kubectl get -L app -nshop po", [("list", "pods", "shop")]),
        (f"kubectl {HOLE} get co -n", [("list", None, HOLE)]),
        ("kubectl get --raw /api/v1/pods", [("list", "pods", None)]),
        ("kubectl", []),
        ("", []),
    ],
)
def test_flags_are_read_as_kubectl_reads_them(line, asked):
    found = Command(tuple(line.split())).asked()
    assert [(each.verb, each.resource and each.resource.plural, each.namespace) for each in found] == asked


@pytest.mark.parametrize(
    ("body", "scope"),
    [
        ("", "cluster"),
        (SCOPED % '"shop"', "namespace"),
        (SCOPED % '*flag.String("namespace", "", "")', "cluster"),
        (SCOPED % '*flag.String("namespace", "shop", "")', "namespace"),
    ],
)
def test_a_knative_informer_takes_the_scope_of_its_context(repo, body, scope):
    repo.write("main.go", KNATIVE % body)
    assert [entry["scope"] for entry in repo.run("cost", "--format", "json").json["requests"]] == [scope]


def test_the_namespace_scope_of_one_program_does_not_hide_the_informer_of_another(repo):
    repo.write("go.mod", "module example.com/shop\n")
    repo.write("cmd/controller/main.go", KNATIVE % "")
    repo.write("cmd/webhook/main.go", KNATIVE % (SCOPED % '"shop"'))
    assert repo.found("--select", "KH302") == ["cmd/controller/main.go:6 KH302"]
