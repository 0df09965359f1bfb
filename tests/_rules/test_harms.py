"""Advice that would break a program is not given. tests/cluster/recipes/test_traps.py shows each breakage."""

import pytest

from tests.samples import ALL_PODS, python

OPERATOR = """\
import kopf

@kopf.on.startup()
def configure(settings, **_):
    settings.posting.enabled = False

@kopf.on.event("pods")
def on_pod(name, **_):
    print(name)
"""
COUNT = """\
from lightkube import Client
from lightkube.resources.core_v1 import Pod

def count():
    return len(list(Client().list(Pod, namespace="*")))
"""


@pytest.mark.parametrize("versions", [[], ["--kube-version", "1.33"], ["--kube-version", ">=1.32"]])
def test_kopf_is_not_told_to_stream_where_a_server_may_refuse(repo, versions):
    repo.write("operator.py", OPERATOR)
    assert repo.findings("--select", "KH301", *versions) == []


def test_kopf_is_told_that_it_has_no_fallback(repo):
    repo.write("operator.py", OPERATOR)
    [finding] = repo.findings("--select", "KH301", "--kube-version", ">=1.34")
    assert "kopf has no fallback" in finding["advice"]


def test_lightkube_is_not_told_to_count_with_a_limit_of_1(repo):
    repo.write("a.py", COUNT)
    [finding] = repo.findings()
    assert finding["recipe"] == "lightkube/page"
    assert "limit of 1" not in finding["advice"]


def test_pasting_the_paging_loop_fails_no_run_on_1_33(repo):
    repo.write("a.py", python(ALL_PODS))
    [finding] = repo.findings("--kube-version", "1.33")
    assert "On 1.33 the pages are read from etcd" in finding["advice"]
    repo.write("a.py", repo.run("explain", finding["recipe"]).out)
    assert repo.run("check", "--kube-version", "1.33").status == 0
