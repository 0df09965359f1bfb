"""Writes and discovery are sends like any other."""

import pytest

from tests.samples import GO_MOD, python

GO = """package main

import (
\t"context"
\t"time"

\tcorev1 "k8s.io/api/core/v1"
\tmetav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
\t"k8s.io/client-go/kubernetes"
\t"k8s.io/client-go/tools/leaderelection"
\t"k8s.io/client-go/tools/record"
\t"sigs.k8s.io/controller-runtime/pkg/client"
\t"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"
)

func Run(ctx context.Context, cs kubernetes.Interface, c client.Client, r record.EventRecorder, pod *corev1.Pod) {
\t%s
}
"""


def sends(repo):
    requests = repo.run("cost", "--format", "json").json["requests"]
    return sorted((each["verb"], each["resource"], each["per_minute"]) for each in requests)


@pytest.mark.parametrize(
    ("call", "verb", "resource"),
    [
        ('cs.CoreV1().Pods("a").Create(ctx, pod, metav1.CreateOptions{})', "create", "pods"),
        ('cs.CoreV1().Pods("a").UpdateStatus(ctx, pod, metav1.UpdateOptions{})', "update", "pods/status"),
        ('cs.CoreV1().Nodes().Patch(ctx, "a", "", nil, metav1.PatchOptions{}, "status")', "patch", "nodes/status"),
        ('cs.CoreV1().Nodes().Delete(ctx, "a", metav1.DeleteOptions{})', "delete", "nodes"),
        ("c.Status().Patch(ctx, pod, client.Apply)", "patch", "pods/status"),
        ("controllerutil.CreateOrUpdate(ctx, c, pod, nil)", "update", "pods"),
        ("cs.Discovery().ServerGroups()", "discovery", None),
    ],
)
def test_go(repo, call, verb, resource):
    repo.write("go.mod", GO_MOD)
    repo.write("a.go", GO % f"for range time.Tick(time.Second) {{ {call} }}")
    assert sends(repo) == [(verb, resource, 60)]


def test_a_recorder_holds_back_repeated_events(repo):
    repo.write("a.go", GO % 'for range time.Tick(time.Second) { r.Event(pod, "Normal", "Seen", "") }')
    assert sends(repo) == [("create", "events", 0.2)]


def test_an_election_reads_and_renews_its_lease(repo):
    repo.write(
        "a.go", GO % "leaderelection.RunOrDie(ctx, leaderelection.LeaderElectionConfig{RetryPeriod: 5 * time.Second})"
    )
    assert sends(repo) == [(verb, "leases", 12) for verb in ("get", "update")]


@pytest.mark.parametrize(
    ("call", "verb", "resource"),
    [
        ("api.create_namespaced_pod('a', {})", "create", "pods"),
        ("api.replace_node_status('a', {})", "update", "nodes/status"),
        ("api.delete_namespaced_secret('a', 'b')", "delete", "secrets"),
        ("client.CustomObjectsApi().patch_cluster_custom_object('a.io', 'v1', 'bs', 'c', {})", "patch", "bs"),
    ],
)
def test_python(repo, call, verb, resource):
    repo.write("a.py", python(call))
    assert [each[:2] for each in sends(repo)] == [(verb, resource)]


def test_a_write_to_a_pod_costs_several_times_the_processor_time_of_a_get(repo):
    repo.write("a.py", python("api.patch_namespaced_pod('a', 'b', {})", "api.read_namespaced_pod('a', 'b')"))
    cpu = {each["verb"]: each["cost"]["cpu_seconds"] for each in repo.run("cost", "--format", "json").json["requests"]}
    assert 5 < cpu["patch"] / cpu["get"] < 27


def test_a_loop_over_steps_runs_each_of_them_once(repo):
    steps = 'func() { cs.CoreV1().Nodes().Delete(ctx, "a", metav1.DeleteOptions{}) }, func() {}, func() {}'
    repo.write(
        "a.go", GO % f"for range time.Tick(time.Second) {{ for _, step := range []func(){{{steps}}} {{ step() }} }}"
    )
    assert sends(repo) == [("delete", "nodes", 60)]
