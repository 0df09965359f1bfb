"""From a logged request to the line that sent it."""

import tomllib

import pytest

from tests.logs import FIRST_SYNC, GO_AGENT, ON_A_NODE, PYTHON_AGENT, RESUMED, audit, request
from tests.samples import GO_MOD, GO_PODS, daemon_set, go, go_informer, python

ACCOUNT = "system:serviceaccount:shop:{}"


def sources(repo, uri, **more):
    [group] = audit(repo, [request(uri, **{"agent": PYTHON_AGENT} | more)], "--source", ".")["groups"]
    return [f"{each['path']}:{each['line']} {each['confidence']}" for each in group["sources"]]


def script(*lines):
    return python(*lines) + '\n\nif __name__ == "__main__":\n    report()\n'


@pytest.mark.parametrize(
    ("uri", "expected"),
    [
        ("/api/v1/pods", ["a.py:6 possible"]),
        ("/api/v1/pods?labelSelector=tier%3Dweb%2Cowner%3Dbilling", ["a.py:7 likely", "a.py:8 possible"]),
        ("/api/v1/pods?labelSelector=other", ["a.py:8 possible"]),
        ("/api/v1/namespaces/shop/pods?limit=5", ["a.py:9 possible"]),
        ("/api/v1/namespaces/other/pods?limit=5", []),
        ("/api/v1/secrets", []),
    ],
)
def test_by_options_and_literal_values(repo, uri, expected):
    calls = "", "label_selector='owner=billing, tier=web'", "label_selector=input()"
    everywhere = (f"api.list_pod_for_all_namespaces({each})" for each in calls)
    repo.write("a.py", python(*everywhere, "api.list_namespaced_pod('shop', limit=5)"))
    assert sources(repo, uri)[: len(expected) or None] == expected


def test_an_informer_by_its_marks_and_a_program_by_its_user_agent(repo):
    repo.write("go.mod", GO_MOD)
    repo.write("live.go", go(GO_PODS))
    repo.write("watch.go", go_informer("Pods"))
    agent = GO_AGENT.format("app")
    assert (
        sources(repo, FIRST_SYNC, agent=agent)
        == sources(repo, RESUMED.format(1), agent=agent)
        == ["watch.go:10 possible"]
    )
    assert sources(repo, "/api/v1/pods", agent=GO_AGENT.format("repo")) == ["live.go:11 likely"]
    assert sources(repo, "/api/v1/pods") == []


def test_the_service_account_tells_programs_apart(repo):
    for name in ("one", "two"):
        repo.write(f"{name}.py", script("api.list_node()"))
        repo.write(f"{name}.yaml", daemon_set(f"python, {name}.py", name, pod=f"serviceAccountName: {name}"))
    assert sources(repo, "/api/v1/nodes", user=ACCOUNT.format("two")) == ["two.py:6 likely", "one.py:6 possible"]
    assert sources(repo, "/api/v1/nodes", user=ACCOUNT.format("other")) == ["one.py:6 possible", "two.py:6 possible"]


def test_each_group_is_matched_on_its_own(repo):
    repo.write("a.py", python("api.list_node()"))
    log = [request(f"/api/v1/{plural}", agent=PYTHON_AGENT) for plural in ("nodes", "pods", "services")]
    groups = audit(repo, log, "--source", ".")["groups"]
    doubts = {each["resource"]: [source["confidence"] for source in each["sources"]] for each in groups}
    assert doubts == {"nodes": ["possible"], "pods": [], "services": []}


def test_the_settings_that_it_offers_end_the_contradictions(repo):
    call = "api.list_namespaced_pod(os.environ['WATCHED'] or 'a')"
    repo.write("agent.py", "import os, time\n" + script("while True:", f"    {call}", "    time.sleep(600)"))
    repo.write("a.yaml", daemon_set("python, agent.py", kind="Deployment", pod="serviceAccountName: agent"))
    log = [
        request("/api/v1/namespaces/a/pods", at=10 * turn, sender=n, user=ACCOUNT.format("agent"), agent=PYTHON_AGENT)
        for n in range(40)
        for turn in range(3)
    ]
    period, replicas = audit(repo, log, "--source", ".")["groups"][0]["contradictions"]
    assert (period["message"], period["setting"]) == (
        "It is sent every 10 s, where the source says every 10 min.",
        None,
    )
    assert tomllib.loads(replicas["setting"]) == {"programs": {"agent": {"replicas": 40}}}
    repo.write("kubeheft.toml", replicas["setting"])
    assert audit(repo, log, "--source", ".")["groups"][0]["contradictions"] == [period]


def test_a_wider_scope_than_the_source_showed(repo):
    main = go('cs.CoreV1().Pods(os.Getenv("SPACE")).List(ctx, metav1.ListOptions{})').replace(
        '"context"', '"context"\n"os"'
    )
    repo.write(
        "cmd/agent/main.go", main.replace("package app", "package main") + "\nfunc main() { Report(nil, nil) }\n"
    )
    log = [request("/api/v1/pods", agent=GO_AGENT.format("agent"))]
    [scope] = audit(repo, log, "--source", ".")["groups"][0]["contradictions"]
    repo.write("kubeheft.toml", scope["setting"])
    assert (scope["about"], audit(repo, log, "--source", ".")["groups"][0]["contradictions"]) == ("scope", [])


def test_no_stale_read_is_advised_where_the_source_shows_a_delete(repo):
    lists = "pods = api.list_pod_for_all_namespaces(field_selector='spec.nodeName=' + input())"
    repo.write("a.py", script(lists, "for pod in pods.items:", "    api.delete_namespaced_pod(pod.metadata.name, 'a')"))
    repo.write("a.yaml", daemon_set("python, a.py", pod="serviceAccountName: agent"))
    log = [request(ON_A_NODE.format(1), user=ACCOUNT.format("agent"), agent=PYTHON_AGENT)]
    blind, traced = (
        audit(repo, log, "--kube-version", "1.30", *flags)["groups"][0] for flags in ([], ["--source", "."])
    )
    assert ['resource_version="0"' in each["finding"]["advice"] for each in (blind, traced)] == [True, False]


def test_a_subresource_tells_gets_apart(repo):
    repo.write("a.py", python("api.read_node('a')", "api.read_node_status('a')"))
    found = [sources(repo, f"/api/v1/nodes/a{part}", verb="get") for part in ("", "/status")]
    assert found == [["a.py:6 possible"], ["a.py:7 possible"]]


def test_kopf_and_its_handlers_have_different_agents(repo):
    repo.write(
        "a.py", python("api.list_node()") + "import kopf\n@kopf.on.event('nodes')\ndef seen(**_):\n    report()\n"
    )
    found = [sources(repo, "/api/v1/nodes", agent=agent) for agent in (PYTHON_AGENT, "kopf/1.45.2")]
    assert found == [["a.py:6 possible"], ["a.py:8 possible"]]
