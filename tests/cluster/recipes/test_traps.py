"""The usual advice does harm in these forms, which is why the recipes are written as they are."""

import threading

import kubernetes
import lightkube
import pytest
from hikaru.model.rel_1_28 import PodList
from lightkube.resources.core_v1 import Pod

from lab import objects
from lab.suggestions.job import NAMESPACE
from lab.suggestions.shop import OTHER_NAMESPACE, change_pod, pods


@pytest.fixture
def core(old):
    with kubernetes.config.new_client_from_config(str(old.kubeconfig("client"))) as api:
        yield kubernetes.client.CoreV1Api(api)


def test_kopf_exits_when_it_streams_from_a_server_without_watch_list(old, start):
    run = start(old, "kopf/stream", "after")
    assert run.status() == 1
    assert {each.status for each in run.relay.reads()} == {422}
    assert run.seen is None


def test_a_bookmark_has_no_metadata_attribute(old, core):
    version = core.list_namespaced_pod(NAMESPACE).metadata.resource_version
    options = {"resource_version": version, "allow_watch_bookmarks": True, "timeout_seconds": 3}

    def watch():
        # A bookmark is only sent for a change that comes after the watch is open.
        threading.Timer(0.5, change_pod, (old, OTHER_NAMESPACE)).start()
        return kubernetes.watch.Watch().stream(core.list_namespaced_pod, NAMESPACE, **options)

    event = next(event for _ in range(20) for event in watch())
    assert event["type"] == "BOOKMARK"
    with pytest.raises(AttributeError, match="'dict' object has no attribute 'metadata'"):
        _ = event["object"].metadata


def test_the_version_of_a_replayed_object_is_too_old_to_resume_from(old, core):
    # Events have no watch cache, so a compaction alone ends their history.
    def add_event(name):
        old.create("/api/v1/namespaces/ns-00/events", {"metadata": {"name": name}, **objects.event()})

    def first_event(**options):
        return next(kubernetes.watch.Watch().stream(core.list_namespaced_event, "ns-00", timeout_seconds=60, **options))

    old.create("/api/v1/namespaces", {"metadata": {"name": "ns-00"}})
    add_event("earlier")
    change_pod(old)
    old.compact()
    replayed = first_event()["object"].metadata.resource_version
    listed = core.list_namespaced_event("ns-00").metadata.resource_version
    add_event("later")

    assert first_event(resource_version=listed)["object"].metadata.name == "later"
    with pytest.raises(kubernetes.client.ApiException) as refusal:
        first_event(resource_version=replayed)
    assert refusal.value.status == 410


def test_a_retry_watcher_from_version_1_ends_once_its_options_are_forwarded(old, start):
    old.restart()  # A server that is as new as its etcd still has version 1.
    dropping, forwarding = (start(old, "client-go/forward", f"retry-{how}") for how in ("dropping", "forwarding"))
    dropping.wait_for(lambda run: "ADDED" in (run.seen or []), "a Pod")
    assert forwarding.result() == ["ERROR"]
    [watch] = forwarding.relay.reads()
    assert b"too old resource version: 1" in watch.reply


def test_lightkube_with_a_limit_of_1_sends_a_request_for_each_object(old):
    client = lightkube.Client(lightkube.KubeConfig.from_file(old.kubeconfig("client")), trust_env=False)
    earlier = len(old.audit_events())
    count = sum(1 for _ in client.list(Pod, namespace=NAMESPACE, chunk_size=1))
    received = [event for event in old.audit_events()[earlier:] if event["stage"] == "RequestReceived"]
    assert len(received) == count == len(pods(old))


def test_hikaru_loses_the_continue_token(core):
    page = PodList.listNamespacedPod(NAMESPACE, limit=1, client=core.api_client).obj
    assert (page.metadata.remainingItemCount > 0, page.metadata.continue_) == (True, None)
