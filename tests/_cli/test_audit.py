import pytest
from markdown_it import MarkdownIt

from kubeheft._report import costs
from tests.logs import FIRST_SYNC, GO_AGENT, ON_A_NODE, PYTHON_AGENT, RESUMED, audit, lines, request, stamp
from tests.samples import python

OLD = "--kube-version", "1.30"


def test_groups_rank_by_load_and_show_how_they_were_sent(repo):
    polls = [
        request(ON_A_NODE.format(n), at=30 * turn + n, took=n + 1, sender=n) for n in range(4) for turn in range(3)
    ]
    refused = [request(ON_A_NODE.format(9), at=code, sender=0, code=code, user="bob") for code in (429, 410, 504)]
    gets = [request(f"/api/v1/namespaces/a/pods/p{n}", verb="get", user="carol") for n in range(50)]
    first, second, third = audit(repo, polls + refused + gets, *OLD)["groups"]
    assert (first["user"], first["count"], first["senders"], first["period_seconds"]) == ("alice", 12, 4, 30)
    assert first["latency_seconds"] == {"mean": 2.5, "max": 4}
    assert first["load_bytes"] == 12 * first["cost"]["memory_bytes"]["expected"]
    assert (second["user"], second["refused"]) == ("bob", {"410": 1, "429": 1, "504": 1})
    assert (third["url"], third["count"]) == ("/api/v1/namespaces/a/pods/{?}", 50)


def test_the_pages_of_a_list_are_priced_as_one_walk(repo):
    tokens = ["", "&continue=abc", "&continue=def"]
    pages = [request(f"/api/v1/pods?limit=500{token}", at=at + n) for at in (0, 60) for n, token in enumerate(tokens)]
    [walk] = audit(repo, pages)["groups"]
    [page] = audit(repo, pages[:1])["groups"]
    assert (walk["count"], walk["walks"], walk["period_seconds"]) == (6, 2, 60)
    assert walk["cost"]["returned_bytes"] == pytest.approx(200 * page["cost"]["returned_bytes"], rel=0.01)


def test_all_kubelets_are_one_client(repo):
    log = [request(ON_A_NODE.format(n), user=f"system:node:node-{n}") for n in range(3)]
    assert [(each["user"], each["senders"]) for each in audit(repo, log)["groups"]] == [("system:node:{?}", 3)]
    assert audit(repo, log, "--user", "system:node:node-1")["groups"][0]["count"] == 1


def test_the_worst_moment_is_where_lists_overlap(repo):
    in_turn = [request("/api/v1/pods", at=n, took=0.9, user="steady") for n in range(50)]
    together = [request("/api/v1/pods", at=100 + n / 10, took=5, user="herd", sender=n) for n in range(8)]
    throttled = [request("/api/v1/pods", at=101, user="throttled", sender=n, code=429) for n in range(20)]
    report = audit(repo, together + in_turn + throttled, *OLD)
    worst = report["worst_moment"]
    assert (report["groups"][0]["user"], worst["time"]) == ("steady", "2026-03-01T14:01:40.700Z")
    assert [(each["user"], each["count"]) for each in worst["in_flight"]] == [("herd", 8)]
    held = report["groups"][0]["cost"]["held_bytes"]
    assert 8 * held <= worst["peak_bytes"] - worst["resting_bytes"] == worst["in_flight"][0]["bytes"]
    assert audit(repo, together, *OLD, "--apiservers", "4")["worst_moment"]["peak_bytes"] < worst["peak_bytes"] / 2


def test_lists_that_a_crash_left_unanswered_count_and_those_in_a_queue_wait(repo):
    crashed = [request("/api/v1/pods", at=n, sender=n)[:1] for n in range(5)]
    report = audit(repo, crashed)
    assert (report["groups"][0]["unanswered"], report["worst_moment"]["in_flight"][0]["count"]) == (5, 5)
    queued = [
        [
            request("/api/v1/pods", took=n + 0.9, sender=n)[1]
            | {"annotations": {"apiserver.latency.k8s.io/apf-queue-wait": f"{n}s"}}
        ]
        for n in range(5)
    ]
    assert audit(repo, queued)["worst_moment"]["in_flight"][0]["count"] == 1


@pytest.mark.parametrize(
    ("uri", "gap", "storms"),
    [(FIRST_SYNC, 1, ["restart"]), ("/api/v1/pods?resourceVersion=77", 1, ["relist"]), (FIRST_SYNC, 100, [])],
)
def test_storms(repo, uri, gap, storms):
    log = [request(each, at=n * gap, sender=n) for n in range(20) for each in (uri, RESUMED.format(n))]
    found = audit(repo, log)["storms"]
    assert [(each["kind"], each["syncs"], each["senders"]) for each in found] == [(kind, 20, 20) for kind in storms]
    assert ("storm: alice" in repo.run("audit", "audit.log").out) == bool(storms)


@pytest.mark.parametrize(
    ("uri", "agent", "more", "code", "recipe"),
    [
        (ON_A_NODE.format(1), PYTHON_AGENT, {}, "KH202", "kubernetes/follow"),
        (ON_A_NODE.format(1), GO_AGENT.format("a"), {}, "KH202", "client-go/follow"),
        ("/api/v1/pods?watch=true", PYTHON_AGENT, {}, "KH204", "kubernetes/follow"),
        ("/api/v1/nodes", "curl/8", {"code": 429, "gap": 0.1}, "KH203", "http/backoff"),
        ("/api/v1/pods?limit=1", PYTHON_AGENT, {"gap": 0.1}, None, None),
    ],
)
def test_rules_apply_with_no_source_in_the_clients_own_words(repo, uri, agent, more, code, recipe):
    log = [request(uri, at=n * more.get("gap", 5), agent=agent, code=more.get("code", 200)) for n in range(12)]
    finding = audit(repo, log, *OLD)["groups"][0]["finding"] or {}
    assert (finding.get("code"), finding.get("recipe")) == (code, recipe)


def test_the_version_comes_from_the_control_plane_unless_it_is_given(repo):
    log = [request("/api/v1/pods"), request("/api/v1/nodes", user="scheduler", agent="kube-scheduler/v1.29.4 (linux)")]
    versions = [audit(repo, log, "--user", "alice", *flags)["groups"][0]["cost"]["kube_version"] for flags in ([], OLD)]
    assert versions == ["1.29", "1.30"]


def test_choosing_users_and_times(repo):
    log = [request("/api/v1/pods", at=60 * n, user=user) for n in range(5) for user in ("alice", "bob")]
    [group] = audit(repo, log, "--user", "bob", "--since", "2026-03-01T15:01+01:00", "--until", stamp(180))["groups"]
    assert (group["user"], group["count"]) == ("bob", 3)
    assert "alice" in repo.run("audit", "audit.log", "--user", "alise").err
    assert "not a time" in repo.refusal("audit", "audit.log", "--since", "noon")
    assert "none.log: no such file" in repo.refusal("audit", "none.log")
    assert "none: no such file" in repo.refusal("audit", "audit.log", "--source", "none")


def test_a_strangers_text_stays_text_and_bodies_are_not_shown(repo):
    hostile = "\x1b[2J\n::error::<img src=x>|[a](b)`@all"
    uri = "/api/v1/pods?labelSelector=%3Cimg%20src%3Dx%3E%1B%0A::error::"
    log = [
        [
            event | {"responseObject": {"data": "hunter2"}}
            for event in request(each, at=9 * n, user=hostile, agent=hostile)
        ]
        for n in range(4)
        for each in (uri, "/apis/%3Cimg/v1/%3Cimg%20src%3Dx%3E", "/api/v1/pods")
    ]
    repo.write("audit.log", lines(*log))
    shown = {
        form: repo.run("audit", "audit.log", "--format", form).out for form in ("text", "json", "markdown", "html")
    }
    assert all("2J" in text and not any(bad in text for bad in ("\x1b", "\n::", "hunter2")) for text in shown.values())
    for html in (shown["html"], MarkdownIt("commonmark").enable("table").render(shown["markdown"])):
        assert ("&lt;img" in html, "<img" in html, "<a " in html) == (True, False, False)


def test_the_verdict_opens_with_who_made_the_peak(repo):
    steady = [request("/api/v1/pods", at=60 * n, user="steady") for n in range(100)]
    burst = [request("/api/v1/pods", at=630, took=9, user="herd", sender=n) for n in range(20)]
    repo.write("audit.log", lines(*steady, *burst))
    _, peak, total, *_ = repo.run("audit", "audit.log", "--format", "markdown").out.split("\n\n")
    assert ("`herd` caused all of the rise" in peak, "`steady` causes 83% of the load" in total) == (True, True)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_row_cap_keeps_the_most_severe_and_the_most_expensive(repo, form):
    crowd = "".join(f"team-{n},/api/v1/namespaces/shop/services,200000,1\n" for n in range(1100))
    severe = "".join(f"severe-{n},/api/v1/pods,1,1\n" for n in range(8))
    repo.write("table.csv", f"user,uri,count,senders\n{crowd}{severe}busiest,/api/v1/nodes/a,90000000000,1\n")
    shown = repo.run("audit", "table.csv", "--format", form, *OLD).out
    assert all(f"severe-{n}" in shown for n in range(8))
    assert (shown.count("busiest") > 1, "more groups" in shown) == (True, True)


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_a_row_cap_of_cost_keeps_a_light_programs_error(repo, monkeypatch, form):
    monkeypatch.setattr(costs, "_COMMENT_LENGTH", 2000)

    def program(name, *body):
        repo.write(f"{name}.py", f'import time\n{python(*body)}\n\nif __name__ == "__main__":\n    report()\n')

    for n in range(10):
        program(f"big{n}", "print(api.list_pod_for_all_namespaces())", *(f'api.read_node("n{n}")' for n in range(110)))
    program("poller", "while True:", "    print(api.list_node())", "    time.sleep(1)")
    assert "poller.py:8" in repo.run("cost", "--format", form, *OLD).out
