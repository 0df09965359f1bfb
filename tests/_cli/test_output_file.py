import json
import os
import pty
import shutil
import subprocess

import pytest

from tests.pull_requests import COSTLIER, start
from tests.samples import ALL_PODS, ROOT, python, spawn, tool

KUBEHEFT = tool("kubeheft")
LOG = ROOT / "fixtures" / "outage" / "audit.log.gz"


@pytest.fixture
def faulty(repo):
    repo.write("é.py", python(ALL_PODS))
    return repo


@pytest.mark.parametrize(
    "arguments",
    [
        ["check"],
        ["check", "--format=sarif"],
        ["cost", "--format=html"],
        ["diff", "HEAD", "--format=markdown"],
        ["audit", LOG, "--format=json"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_the_file_gets_what_would_be_printed(repo, tmp_path, arguments):
    start(repo, "go")
    COSTLIER[0].apply(repo)
    printed = repo.run(*arguments)
    assert printed.out
    assert repo.run(*arguments, "-o", tmp_path / "report") == (printed.status, "", printed.err)
    assert (tmp_path / "report").read_text("utf-8") == printed.out


def test_a_run_that_fails_early_leaves_the_file(faulty):
    report = faulty.write("report.txt", "earlier")
    assert "no such file" in faulty.refusal("check", "missing", "-o", report)
    assert "missing.log" in faulty.refusal("audit", "missing.log", "-o", report)
    assert report.read_text() == "earlier"


def test_a_report_with_gaps_and_an_empty_one_are_written(repo):
    report = repo.write("report.txt", "earlier")
    assert repo.run("check", "--format=github", "-o", report).status == 0
    assert report.read_text() == ""
    repo.write("broken.py", "from kubernetes import client\nclient.CoreV1Api().list_node(")
    assert repo.run("check", "--format=json", "-o", report).status == 2
    assert json.loads(report.read_text())["skipped"]


def test_a_full_disk_leaves_the_file(faulty, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    report = faulty.write("report.txt", "earlier")
    monkeypatch.setattr(os, "fsync", disk_full)
    assert "report.txt: cannot be written: No space" in faulty.refusal("check", "--no-cache", "-o", "report.txt")
    assert report.read_text() == "earlier"


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("missing/report", "folder is missing"),
        (".git", "is a folder"),
        ("new/", "is a folder"),
        ("a.py", "source code, a manifest or settings"),
        ("kubeheft.toml", "source code, a manifest or settings"),
        ("locked", "read-only"),
        ("", "name is empty"),
    ],
)
def test_a_bad_name_is_refused_before_anything_is_fixed(repo, name, cause):
    source = python("api.list_node(resource_version=0)")
    path = repo.write("a.py", source)
    repo.write("kubeheft.toml")
    repo.write("locked").chmod(0o444)
    assert cause in repo.refusal("check", "--fix", "-o", name)
    assert path.read_text() == source


def test_the_log_is_not_replaced_by_its_report(repo):
    shutil.copy(LOG, "log.gz")
    assert "something else" in repo.refusal("audit", "log.gz", "-o", "./log.gz")


@pytest.mark.parametrize(
    "redirection",
    ["- >> log", "/dev/stdout >> log", "/dev/stdout | cat >> log", "/dev/stderr 2>> log", "/dev/fd/3 3>> log"],
)
def test_an_open_stream_is_added_to(faulty, redirection):
    log = faulty.write("log", "before\n")
    spawn("sh", "-c", f'"$0" check -o {redirection}', KUBEHEFT)
    assert log.read_text("utf-8") == "before\n" + faulty.run("check").out


def test_a_named_pipe_stays_one(faulty):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    assert faulty.run("check", "-o", "pipe").status == 1
    assert b"KH104" in os.read(reader, 65536)
    os.close(reader)


def test_a_terminal_gives_the_file_no_colour(faulty):
    screen, terminal = pty.openpty()
    environment = os.environ | {"NO_COLOR": "", "TERM": "xterm"}
    subprocess.run([KUBEHEFT, "check", "-o", "report"], stdout=terminal, env=environment)
    os.close(screen)
    os.close(terminal)
    assert (faulty.root / "report").read_text("utf-8") == faulty.run("check").out
