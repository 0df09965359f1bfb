"""These tests change Pods, compact etcd and restart the server, so they have clusters of their own."""

from contextlib import ExitStack

import pytest

from lab.suggestions.job import Job
from lab.suggestions.relay import ApiRelay
from lab.suggestions.run import started
from lab.suggestions.shop import WITH_WATCH_LIST, WITHOUT_WATCH_LIST, shop


@pytest.fixture(scope="session")
def old():
    with shop(WITHOUT_WATCH_LIST) as cluster:
        yield cluster


@pytest.fixture(scope="session")
def new():
    with shop(WITH_WATCH_LIST) as cluster:
        yield cluster


@pytest.fixture
def start():
    """Starts a job behind a relay of its own. Both end with the test."""
    with ExitStack() as stack:

        def start(cluster, recipe, form, intercept=None, relay=ApiRelay, **fields):
            relay = relay(cluster)
            if intercept:
                relay.intercept = intercept
            return stack.enter_context(started(Job(recipe, form, **fields), relay))

        yield start


@pytest.fixture
def both(start):
    return lambda cluster, recipe, **fields: [start(cluster, recipe, form, **fields) for form in ("before", "after")]
