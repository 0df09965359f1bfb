"""Several processes give what one gives, and leave nothing behind."""

import multiprocessing
import os
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from kubeheft._analysis import reading
from kubeheft._flow import questions
from tests.programs import GO
from tests.samples import ROOT, must

needs_fork = pytest.mark.skipif(multiprocessing.get_start_method() != "fork", reason="workers must inherit a patch")
COST = ("cost", "--format", "json", "--no-cache")
STALLS = """import os, sys, time
from kubeheft._analysis.reading import UnitReader
from kubeheft._cli import main
UnitReader._facts_in = lambda *_, read=UnitReader._facts_in: (os.write(1, b"."), time.sleep(0.05), read(*_))[-1]
sys.exit(main())"""


@pytest.fixture
def shapes(repo):
    """Enough files for a pool, with those that matter in every worker's share."""
    shutil.copytree(ROOT / "fixtures" / "shapes", repo.root / "shapes")
    repo.write("go.mod", "module example.com/fixtures\n")
    for number, path in enumerate(sorted(repo.root.rglob("*.go")) * 20):
        if number < 300:
            path.with_name(f"{path.stem}{number}.go").write_text("package filler\n")
    return repo


def test_a_pool_gives_what_one_process_gives(shapes):
    alone, pooled = (shapes.run(*COST, "--jobs", jobs).json for jobs in (1, 3))
    assert pooled == alone
    assert {entry["source"] for entry in alone["requests"]} == {"live", "cache", "informer", "unknown"}


def test_workers_that_are_spawned_as_on_macos(shapes):
    script = "import multiprocessing as m; from kubeheft._cli import main; m.set_start_method('spawn'); main()"
    assert must(sys.executable, "-c", script, *COST, "--jobs", "2") == shapes.run(*COST, "--jobs", "1").out


@needs_fork
def test_the_same_where_flow_runs_out_of_questions(repo, monkeypatch):
    """Each file adds a step to one chain, so only a worker that read the earlier files gets to its end."""
    monkeypatch.setattr(questions, "MAX_QUESTIONS", 30)
    repo.write("m000.go", "package agent\n\nconst Page0 = 7\n")
    for number in range(1, 200):
        step = GO.replace("func Pods", f"const Page{number} = Page{number - 1}\n\nfunc Pods{number}")
        repo.write(f"m{number:03}.go", step.replace("500", f"Page{number}"))
    alone, pooled = (repo.run(*COST, "--jobs", jobs).json for jobs in (1, 2))
    assert pooled == alone
    assert alone["requests"][-1]["options"]["limit"]["value"] == "7"


@needs_fork
def test_a_worker_that_is_killed_is_an_error(repo, monkeypatch):
    monkeypatch.setattr(reading.UnitReader, "trace", lambda *_: os.kill(os.getpid(), signal.SIGKILL))
    for number in range(200):
        repo.write(f"p{number}.go", GO.replace("func Pods", f"func Pods{number}"))
    assert "a worker process was killed" in repo.refusal("check", "--jobs", "2")


@needs_fork
@pytest.mark.parametrize(("sent", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -signal.SIGKILL)])
def test_workers_end_quietly_with_their_parent(shapes, sent, status):
    with subprocess.Popen(
        [sys.executable, "-c", STALLS, "check", "--jobs", "2"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.read(4)
        assert psutil.Process(process.pid).children()
        process.send_signal(sent)
        # The pipes only close once every worker has gone.
        assert (process.communicate(timeout=60)[1], process.returncode) == (b"", status)
