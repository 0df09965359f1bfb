"""Presses Tab in a real bash, on a terminal."""

import os
import pty
import re
import select
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.samples import tool


@pytest.fixture
def completed(repo):
    """The line that bash holds after Tab."""
    repo.write("service/main.go")
    repo.write("prod.toml")
    screen, terminal = pty.openpty()
    path = os.pathsep.join([str(Path(tool("kubeheft")).parent), os.environ["PATH"]])
    environment = os.environ | {"PATH": path, "TERM": "dumb", "INPUTRC": os.devnull, "HISTFILE": os.devnull}
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    shell = subprocess.Popen([shutil.which("bash"), "--norc", "-i"], env=environment, start_new_session=True, **streams)

    def answer(keys):
        os.write(screen, keys.encode())
        shown = ""
        while not (found := re.search(r"<<(?!%s)(.*)>>", shown)):
            assert select.select([screen], [], [], 60)[0], shown
            shown += os.read(screen, 4096).decode()
        return found[1]

    show_line = r"""bind -x '"\C-t": printf "<<%s>>" "$READLINE_LINE"'"""
    answer(f'eval "$(kubeheft completion bash)"; {show_line}; printf "<<%s>>" ready\n')
    yield lambda typed: answer(f"kubeheft {typed}\t\x14").removeprefix("kubeheft ").rstrip()
    shell.kill()
    shell.wait()
    os.close(screen)
    os.close(terminal)


@pytest.mark.parametrize(
    ("typed", "line"),
    [
        ("ch", "check"),
        ("check --stat", "check --statistics"),
        ("check --format sa", "check --format sarif"),
        ("check --select list-h", "check --select list-hits-etcd"),
        ("diff --ignore KH101,kh502", "diff --ignore KH101,KH502"),
        ("check --select=unbou", "check --select=unbounded-list"),
        ("cost --cluster med", "cost --cluster medium"),
        ("cost --cluster pro", "cost --cluster prod.toml"),
        ("check service/m", "check service/main.go"),
        ("audit -o pro", "audit -o prod.toml"),
        ("init s", "init service/"),
        ("explain hidden-i", "explain hidden-informer"),
        ("explain client-go/pag", "explain client-go/page"),
    ],
)
def test_bash_completes(completed, typed, line):
    assert completed(typed) == line


@pytest.mark.parametrize(
    ("shell", "position", "answer"),
    [
        ("zsh", "2", "plain\n--select=KH502\ndefault-service-account\n"),
        ("fish", "--select=KH502", "plain,--select=KH502\tdefault-service-account\n"),
    ],
)
def test_the_other_shells_get_a_script_and_described_answers(repo, monkeypatch, shell, position, answer):
    assert f"_KUBEHEFT_COMPLETE={shell}_complete" in repo.run("completion", shell).out
    monkeypatch.setenv("_KUBEHEFT_COMPLETE", f"{shell}_complete")
    monkeypatch.setenv("COMP_WORDS", "kubeheft check --select=KH502")
    monkeypatch.setenv("COMP_CWORD", position)
    assert repo.run() == (0, answer, "")


def test_an_unknown_shell_is_refused(repo, monkeypatch):
    assert "'bash', 'zsh', 'fish'" in repo.refusal("completion", "csh")
    monkeypatch.setenv("_KUBEHEFT_COMPLETE", "csh_source")
    assert "_KUBEHEFT_COMPLETE" in repo.refusal()
