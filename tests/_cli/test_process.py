"""What shows only in a real process."""

import io
import os
import pty
import shutil
import signal
import subprocess
import sys
from itertools import count

import pytest

from kubeheft._cli import progress
from tests.samples import ALL_PODS, ROOT, must, python, spawn, tool

KUBEHEFT = tool("kubeheft")


def test_a_closed_pipe_ends_quietly(repo):
    repo.write("a.py", python(ALL_PODS))
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([KUBEHEFT, "check"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert (done.returncode, done.stderr) == (141, b"")


def test_closed_streams_leave_the_exit_status(repo):
    repo.write("a.py", python(ALL_PODS))
    assert spawn("sh", "-c", '"$0" check >&- 2>&-', KUBEHEFT).returncode == 1
    # An uncaught exception ends with 1 too.
    assert spawn("sh", "-c", '"$0" check --exit-zero >&- 2>&-', KUBEHEFT).returncode == 0


def test_ctrl_c_ends_quietly(repo):
    with subprocess.Popen(
        [KUBEHEFT, "check", "-", "--stdin-filename", "a.py"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits it ignored
    ) as process:
        process.stdin.write(b"#" * 2_000_000)  # more than a pipe holds, so it is reading by now
        process.stdin.flush()
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", 130)


@pytest.mark.parametrize(
    ("environment", "coloured"), [({}, True), ({"NO_COLOR": "1"}, False), ({"TERM": "dumb"}, False)]
)
def test_colour_on_a_terminal(repo, environment, coloured):
    repo.write("a.py", python(ALL_PODS))
    screen, terminal = pty.openpty()
    subprocess.run(
        [KUBEHEFT, "check"], stdout=terminal, env=os.environ | {"NO_COLOR": "", "TERM": "xterm"} | environment
    )
    shown = os.read(screen, 4096)
    os.close(screen)
    os.close(terminal)
    assert b"KH104" in shown
    assert (b"\x1b[" in shown) is coloured


def test_a_terminal_that_takes_only_ascii(repo):
    repo.write("é.py", python(ALL_PODS))
    done = spawn(KUBEHEFT, "check", env=os.environ | {"PYTHONIOENCODING": "ascii"})
    assert (done.returncode, done.stderr) == (1, "")


@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_shows_on_a_terminal_and_is_erased(monkeypatch, is_terminal):
    screen = io.StringIO()
    screen.isatty = lambda: is_terminal
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setattr(sys, "stderr", screen)
    monkeypatch.setattr(progress, "monotonic", count().__next__)
    with progress.progress_bar("Checking") as update:
        update(5, 10)
    assert screen.getvalue() == ("\r\x1b[KChecking [##########          ] 5/10\r\x1b[K" if is_terminal else "")


@pytest.mark.parametrize("command", ["check", "cost"])
def test_output_is_the_same_for_any_jobs_order_or_hash_seed(repo, command):
    shutil.copytree(ROOT / "fixtures", "code")
    files = sorted(str(path) for path in repo.root.rglob("*") if path.suffix in (".go", ".py"))
    outputs = [
        spawn(KUBEHEFT, command, "--format", "json", *arguments, env=os.environ | {"PYTHONHASHSEED": str(seed)}).stdout
        for seed, arguments in enumerate((["-j1", "--no-cache", "."], ["-j3", *files], ["-j2", *reversed(files)]))
    ]
    assert outputs[0].count('"cost"') > 100
    assert outputs[0] == outputs[1] == outputs[2]


def test_a_plain_check_loads_nothing_heavy(repo):
    repo.write("a.py", python(ALL_PODS))
    script = "import sys; from kubeheft._cli import main; main(); print(*sys.modules)"
    loaded = set(must(sys.executable, "-c", script, "check", "a.py").splitlines()[-1].split())
    assert "kubeheft._rules" in loaded
    assert not loaded & {"libcst", "kubernetes", "tree_sitter", "multiprocessing", "tomllib"}


def test_a_closed_standard_input(repo):
    done = spawn("sh", "-c", '"$0" check - --stdin-filename a.py <&-', KUBEHEFT)
    assert (done.returncode, done.stderr) == (2, "error: a.py: standard input is closed\n")


def test_sigterm_leaves_no_draft(repo):
    repo.write("a.py", python(ALL_PODS))
    script = "import os; from kubeheft._cli import run_and_exit; os.fsync = lambda _: os.kill(os.getpid(), 15); "
    done = spawn(sys.executable, "-c", script + "run_and_exit()", "check", "--write-baseline", "known.json")
    assert (done.returncode, done.stderr) == (143, "")
    assert sorted(os.listdir()) == [".git", "a.py"]


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the limit")
def test_running_out_of_memory_is_called_that(repo):
    repo.write("a.py", python(ALL_PODS) + "x = [1, 2]\n" * 400_000)
    done = spawn("sh", "-c", 'ulimit -v 300000; "$0" check --no-cache', KUBEHEFT)
    assert (done.returncode, "ran out of memory" in done.stderr, "Traceback" in done.stderr) == (2, True, False)
