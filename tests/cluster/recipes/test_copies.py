"""A recipe that keeps a copy of the Pods keeps it right through faults, and is sent less than the naive code."""

import threading

import pytest

from lab import objects
from lab.load import load
from lab.suggestions.job import APP, NODE, recipes_for
from lab.suggestions.shop import OTHER_NAMESPACE, add_pod, change_pod, delete_pod, pods

STREAMS = recipes_for("stream")
KOPF = ["kopf/page", "kopf/select"]
COPIES = [*recipes_for("follow", "forward", "scope", "share"), *KOPF]
# These libraries cannot ask for bookmarks.
WITHOUT_BOOKMARKS = {"lightkube/follow", "kubernetes/scope", "kubernetes/share"}


def expected(cluster, recipe):
    selectors = {
        "scope": f"labelSelector=app={APP}&fieldSelector=spec.nodeName={NODE}",
        "select": f"labelSelector=app={APP}&fieldSelector=status.phase!=Succeeded",
        "forward": f"labelSelector=app={APP}",
    }
    return pods(cluster, query=selectors.get(recipe.partition("/")[2], ""))


def wait_until_right(cluster, runs, when, kopf_keeps=()):
    for run in runs:
        wanted = sorted([*expected(cluster, run.job.recipe), *kopf_keeps * run.job.recipe.startswith("kopf/")])
        run.wait_for(lambda run, wanted=wanted: run.seen == wanted, f"the right Pods {when}")


def received(run):
    return sum(len(each.reply) for each in run.relay.reads())


@pytest.mark.parametrize("recipe", [*recipes_for("scope"), *recipes_for("share"), "kopf/select"])
def test_the_first_fill_is_smaller(old, both, recipe):
    before, after = both(old, recipe)
    wait_until_right(old, [before, after], "at first")
    assert received(after) < 0.6 * received(before)


@pytest.mark.parametrize("recipe", recipes_for("follow"))
def test_follow_is_sent_only_what_changed(old, both, recipe):
    before, after = both(old, recipe)
    wait_until_right(old, [before, after], "at first")
    change_pod(old)
    wait_until_right(old, [before, after], "after a change")
    assert len(after.relay.lists()) == 1
    assert received(after) < 0.6 * received(before)


@pytest.mark.parametrize("recipe", recipes_for("forward"))
def test_forward_does_not_replay(old, both, recipe):
    before, after = runs = both(old, recipe)
    wait_until_right(old, runs, "at first")
    change_pod(old)
    wait_until_right(old, runs, "after a change")
    replayed = [sum(each.reply.count(b"ADDED") for each in run.relay.watches()) for run in runs]
    assert replayed == [len(before.seen), 0]
    assert [each.query["resourceVersion"] for each in after.relay.lists()] == ["0"]


@pytest.mark.parametrize("recipe", STREAMS)
def test_stream_sends_no_list(new, both, recipe):
    before, after = both(new, recipe)
    wait_until_right(new, [before, after], "at first")
    assert (len(before.relay.lists()), len(after.relay.lists())) == (1, 0)


def test_kopf_pages(new, both):
    spec = {"containers": [{"name": "app", "image": "app"}], "nodeName": objects.NODE}
    load(new, "pods", {"spec": spec}, 520, namespaces=[0])
    runs = both(new, "kopf/page", namespace="ns-00")
    wanted = pods(new, "ns-00")
    for run in runs:
        run.wait_for(lambda run: run.seen == wanted, "all the Pods")
    assert [[each.reply.count(b'"containers":') for each in run.relay.lists()] for run in runs] == [[520], [500, 20]]


class Watches:
    """Has the server end each watch soon, and can keep the next from reaching it."""

    def __init__(self):
        self.open = threading.Event()
        self.open.set()
        self.held = []

    def __call__(self, exchange):
        if exchange.is_watch:
            exchange.query["timeoutSeconds"] = "3"  # The server sends a bookmark two seconds before the end.
            if not self.open.is_set():
                self.held.append(exchange)
                self.open.wait()


@pytest.mark.parametrize(
    ("server", "recipes"),
    [
        pytest.param("old", [*COPIES, *(each for each in STREAMS if each != "kopf/stream")], id="without WatchList"),
        pytest.param("new", [*STREAMS, "client-go/follow", "controller-runtime/follow"], id="with WatchList"),
    ],
)
def test_copies_survive_faults(request, start, server, recipes):
    """All run at once, as each fault takes seconds. A failure names its recipe."""
    cluster, watches = request.getfixturevalue(server), Watches()
    request.addfinalizer(watches.open.set)
    add_pod(cluster, "deleted-in-sight")
    add_pod(cluster, "deleted-unseen")
    runs = [start(cluster, recipe, "after", watches) for recipe in recipes]

    def fills(run):
        return sum(each.status == 200 and (not each.is_watch or is_watch_list(each)) for each in run.relay.reads())

    def is_watch_list(exchange):
        return "sendInitialEvents" in exchange.query

    wait_until_right(cluster, runs, "at first")
    delete_pod(cluster, "deleted-in-sight")
    wait_until_right(cluster, runs, "after a deletion")

    # Only a bookmark can tell a watch of this version, as the change is in another namespace.
    elsewhere = change_pod(cluster, OTHER_NAMESPACE)
    opened = {run: len(run.relay.watches()) for run in runs}

    def has_resumed(run):
        change_pod(cluster, OTHER_NAMESPACE)  # A watch is sent no bookmark for what happened before it was opened.
        later = run.relay.watches()[opened[run] :]
        least = 1 if run.job.recipe in WITHOUT_BOOKMARKS else elsewhere
        return any(int(each.query["resourceVersion"]) >= least for each in later)

    for run in runs:
        run.wait_for(has_resumed, "a watch that resumes")
    assert {run: fills(run) for run in runs} == dict.fromkeys(runs, 1)
    change_pod(cluster)
    wait_until_right(cluster, runs, "after a bookmark and an ended watch")

    watches.open.clear()
    for run in runs:
        run.wait_for(lambda run: any(each is run.relay.watches()[-1] for each in watches.held), "its watch to end")
    delete_pod(cluster, "deleted-unseen")
    add_pod(cluster, "added-unseen")
    change_pod(cluster)
    cluster.compact()
    cluster.restart()
    watches.open.set()
    missed = ("deleted-unseen@",)  # kopf tells no handler of a deletion that its watch has missed.
    wait_until_right(cluster, runs, "after a compaction", missed)
    assert [run for run in runs if not any(b"Expired" in each.reply for each in run.relay.watches())] == []

    for run in runs:
        run.wait_for(lambda run: run.relay.watches()[-1].status == 200 and fills(run) > 1, "a new watch")
        run.relay.cut()
    delete_pod(cluster, "added-unseen")
    wait_until_right(cluster, runs, "after a broken connection", missed)
