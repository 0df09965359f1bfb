"""Code that would take for ever to follow ends as unknown, which raises no finding."""

import pytest

from kubeheft._flow.questions import MAX_QUESTIONS, Questions


def version_state(repo, code):
    repo.write("a.py", f"import kubernetes\n{code}")
    assert repo.found() == []
    (entry,) = repo.run("cost", "--format", "json").json["requests"]
    return entry["options"]["resource_version"]["state"]


def test_a_very_long_chain_of_copies(repo):
    copies = "".join(f"k{n} = k{n - 1}\n" for n in range(1, 2000))
    assert version_state(repo, f"k0 = {{}}\n{copies}api.list_pod_for_all_namespaces(**k1999)\n") == "unknown"


def test_options_that_are_taken_out_of_themselves(repo):
    code = "def pods(api, options, keys):\n    for key in keys:\n        options = options[key]\n"
    assert version_state(repo, code + "    api.list_pod_for_all_namespaces(**options)\n") == "unknown"


def test_one_question_leads_to_a_bounded_number_of_others():
    memo, asked = Questions(), []

    def compute(path):
        asked.append(path)
        return all([ask(path + side) for side in "lr"]) if len(path) < 40 else True  # noqa: C419

    def ask(path):
        return memo.ask(("tree", path), compute, True, lambda _: False)

    assert ask("") is False
    assert len(asked) <= MAX_QUESTIONS + 1


TWO_INSTANCES = """package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type Action interface{ Execute(ctx context.Context) error }

type sweep struct{ kube client.Client }

func (s *sweep) Execute(ctx context.Context) error { return s.kube.List(ctx, &corev1.PodList{}) }

func main() {
	mgr, _ := ctrl.NewManager(ctrl.GetConfigOrDie(), ctrl.Options{})
	direct, _ := client.New(ctrl.GetConfigOrDie(), client.Options{})
	_ = &sweep{kube: mgr.GetClient()}
	var action Action = &sweep{kube: direct}
	action.Execute(context.Background())
}
"""


@pytest.mark.parametrize(("others", "source"), [(2, "live"), (3, "unknown")])
def test_the_instances_of_a_plug_in_are_not_told_apart(repo, others, source):
    other = "\ntype a{0} struct{{}}\n\nfunc (a{0}) Execute(ctx context.Context) error {{ return nil }}\n"
    repo.write("go.mod", "module example.com/actions\n")
    repo.write("main.go", TWO_INSTANCES + "".join(map(other.format, range(others))))
    entries = repo.run("cost", "--format", "json").json["requests"]
    assert [entry["source"] for entry in entries if entry["source"] != "informer"] == [source]


STORED_ELSEWHERE = """package main

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

type Backup struct {
	%s
	Selector string `json:"selector"`
}

func fill(backup *Backup) { backup.Selector = "app=a" }

func pods(client kubernetes.Interface, backup *Backup) {
	client.CoreV1().Pods("").List(ctx, metav1.ListOptions{LabelSelector: backup.Selector})
}
"""


@pytest.mark.parametrize(("embedded", "is_followed"), [("", True), ("metav1.ObjectMeta", False)])
def test_stores_count_for_a_struct_of_settings_and_not_for_an_api_object(repo, embedded, is_followed):
    repo.write("a.go", STORED_ELSEWHERE % embedded)
    (entry,) = repo.run("cost", "--format", "json").json["requests"]
    assert ("app=a" in str(entry) or any(each["line"] == 13 for each in entry["via"])) == is_followed
