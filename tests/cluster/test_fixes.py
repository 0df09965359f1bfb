"""Programs print the same once they are fixed, and ask less of a real server."""

import shutil
import subprocess
import sys

import pytest

from kubeheft._server import parse_url
from lab import install, programs

# The first walk breaks off on its first page. The second takes both pages of the 600 Pods.
PAGES = [("500", False), ("500", False), ("500", True)]


@pytest.fixture(scope="session")
def folders(tmp_path_factory):
    before, after = (tmp_path_factory.mktemp(name) for name in ("before", "after"))
    for folder in before, after:
        for path in (*(programs.PROGRAMS / "unfixed").glob("*.*"), *programs.PROGRAMS.glob("go.*")):
            shutil.copy(path, folder)
    fix = [sys.executable, "-m", "kubeheft", "check", "--no-cache", "--fix", "--unsafe-fixes"]
    done = subprocess.run(fix, cwd=after, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout  # no warning is left
    assert subprocess.check_output(["gofmt", "-d", after]) == b""
    for folder in before, after:
        install.go("build", "-ldflags=-s -w", "-o", "program", cwd=folder)
    return before, after


def run(cluster, *command):
    """What a program prints, and the requests that it sends for objects."""
    start = len(cluster.audit_events())
    printed = subprocess.check_output(command, env=programs.access(cluster), timeout=60)
    received = (event for event in cluster.audit_events()[start:] if event["stage"] == "RequestReceived")
    return printed, [parse_url(event["requestURI"]) for event in received if "objectRef" in event]


def pages(sent):
    return [(each.limit, bool(each.continue_token)) for each in sent if each.resource.plural == "pods"]


def test_fixed_go_pages_and_starts_no_informer(cluster, folders):
    (printed, sent), (printed_now, sent_now) = (run(cluster, folder / "program") for folder in folders)
    assert printed_now == printed
    assert pages(sent_now) == PAGES
    for kind in "secrets", "configmaps":
        assert "watch" in [each.verb for each in sent if each.resource.plural == kind]
        assert [each.verb for each in sent_now if each.resource.plural == kind] == ["get"]


def test_fixed_python_pages(cluster, folders):
    (printed, _), (printed_now, sent_now) = (run(cluster, sys.executable, folder / "pods.py") for folder in folders)
    assert printed_now == printed
    assert pages(sent_now) == PAGES
