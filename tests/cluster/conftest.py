"""Tests against real servers. `pytest tests/cluster` installs, starts and stops them, and fails if it cannot."""

import pytest

from lab import objects
from lab.cluster import running
from lab.load import load


def pytest_addoption(parser):
    parser.addoption("--servers", default="1.30.3,1.34.3", help="kube-apiserver releases to test, separated by commas")


def pytest_generate_tests(metafunc):
    if "version" in metafunc.fixturenames:
        metafunc.parametrize("version", metafunc.config.getoption("--servers").split(","), scope="session")


@pytest.fixture(scope="session")
def cluster(version):
    with running(version) as cluster:
        load(cluster, "pods", objects.pod(3), 600)
        load(cluster, "events", objects.event(), 600)
        load(cluster, "widgets", objects.custom_flat(), 600)
        load(cluster, "secrets", objects.secret(500), 60)
        load(cluster, "configmaps", objects.config_map(500), 60)
        load(cluster, "deployments", objects.deployment(), 60)
        yield cluster
