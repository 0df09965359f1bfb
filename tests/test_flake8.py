import sys

import pytest

from tests.pull_requests import COSTLIER, reshuffle, start
from tests.samples import ALL_PODS, STORAGE_CLASSES, daemon_set, must, python, spawn, tool

SOURCE = python(ALL_PODS, STORAGE_CLASSES)
POLLING = "import time\n" + python("while True:", f"    {ALL_PODS}", "    time.sleep(5)")


def flake8(*arguments, **options):
    done = spawn(tool("flake8"), *arguments, **options)
    assert done.stderr == ""
    return [" ".join(line.split()[:2]) for line in done.stdout.splitlines() if " KH" in line]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ([], ["a.py:6:9: KH104"]),
        (["--select", "KH101"], ["a.py:6:9: KH101"]),
        (["--select", "E"], []),
        (["--extend-ignore", "KH1"], []),
        (["--per-file-ignores", "a.py:KH104"], []),
        (["--kubeheft-min-severity", "note"], ["a.py:6:9: KH104", "a.py:7:27: KH101"]),
        (["--kubeheft-kube-version", "1.31"], ["a.py:6:9: KH104"]),
        (["--kubeheft-cluster", "small", "--kubeheft-min-severity", "error"], []),
    ],
)
def test_options(repo, arguments, expected):
    repo.write("a.py", SOURCE)
    assert flake8("a.py", *arguments) == expected


def test_workers_read_both_kinds_of_settings(repo):
    for name in ("a.py", "b.py", "old/c.py", "tests/d.py"):
        repo.write(name, SOURCE)
    repo.write("pyproject.toml", '[tool.kubeheft]\nexclude = ["old"]\n')
    repo.write(".flake8", "[flake8]\nkubeheft-kube-version = 1.31\n")
    assert flake8("--jobs", "2") == ["./a.py:6:9: KH104", "./b.py:6:9: KH104"]


def test_standard_input_wins_over_the_disk(repo):
    repo.write("a.py", SOURCE)
    assert flake8("-", input=SOURCE) == ["stdin:6:9: KH104"]
    assert flake8("-", "--stdin-display-name", "a.py", input="\n" + SOURCE) == ["a.py:7:9: KH104"]


def test_comments(repo):
    repo.write("a.py", python(f"{ALL_PODS}  # noqa: KH104", f"{ALL_PODS}  # kubeheft: ignore[KH104] why"))
    assert flake8("a.py") == []
    assert flake8("a.py", "--disable-noqa") == ["a.py:6:9: KH104"]


def test_selecting_gives_the_findings_of_the_command_line(repo):
    repo.write("a.py", POLLING)
    assert flake8("a.py") == ["a.py:8:13: KH202"]
    assert flake8("a.py", "--select", "KH101") == ["a.py:8:13: KH101"]
    assert repo.found("--select", "KH101") == ["a.py:8 KH101"]


def test_an_opt_in_rule(repo):
    repo.write("a.py", POLLING.replace(ALL_PODS, 'api.read_namespaced_pod("a", "b")'))
    arguments = ("a.py", "--kubeheft-min-severity", "note")
    assert flake8(*arguments) == []
    assert flake8(*arguments, "--extend-select", "KH109") == ["a.py:8:13: KH109"]


def test_a_file_that_reaches_kubernetes_only_through_an_import(repo):
    repo.write("connection.py", "from kubernetes import client\n\napi = client.CoreV1Api()\n")
    repo.write("a.py", f"from connection import api\n\n{ALL_PODS}\n")
    assert flake8("a.py") == ["a.py:3:5: KH104"]


def test_columns_in_latin_1(repo):
    repo.write("a.py", ("# coding: latin-1\n" + python(f'print("éé", {ALL_PODS})')).encode("latin-1"))
    assert flake8("a.py") == ["a.py:7:21: KH104"]


def test_bad_settings_are_no_silent_pass(repo):
    repo.write("a.py", SOURCE)
    done = spawn(tool("flake8"), "--kubeheft-kube-version", "new")
    assert done.returncode == 2
    assert "kubeheft: " in done.stderr.splitlines()[-1]
    repo.write("kubeheft.toml", "ignor = []\n")
    assert flake8("a.py") == ["a.py:1:1: KH900"]


def test_other_code_loads_no_engine(repo):
    repo.write("a.py", "import os\n\nprint(os.listdir())\n")
    script = "import sys; from flake8.main.cli import main; main(['a.py']); print(*sys.modules)"
    loaded = {name for name in must(sys.executable, "-c", script).split() if name.startswith(("kubeheft", "msgspec"))}
    light = ("", "._errors", "._flake8", "._prefilter", "._clients", "._clients.registry")
    assert loaded == {f"kubeheft{name}" for name in light}


def test_findings_in_a_manifest_are_left_out(repo):
    repo.write("a.py", python(ALL_PODS) + "\n\nreport()\n")
    repo.write("a.yaml", daemon_set("python, a.py"))
    repo.write("kubeheft.toml", 'apiserver-memory = "1Gi"\n')
    assert repo.found("a.py") == ["a.py:6 KH104", "a.yaml:2 KH501", "a.yaml:2 KH502"]
    assert flake8("a.py") == ["a.py:6:9: KH104"]


@pytest.mark.parametrize(("more", "is_warned"), [("", True), (",KH", False), ("\nextend-ignore = KH", False)])
def test_a_select_that_turns_the_plugin_off_is_pointed_out(repo, more, is_warned):
    repo.write("a.py", SOURCE)
    repo.write(".flake8", f"[flake8]\nselect = E,W{more}\n")
    assert spawn(tool("flake8")).stderr.count("turns kubeheft off") == is_warned


@pytest.mark.parametrize("request_", [each for each in COSTLIER if each.path.endswith(".py")], ids=str)
def test_a_finding_is_reported_where_it_is_caused_and_once_in_a_whole_tree(repo, request_):
    start(repo, "python")
    assert flake8(request_.path) == []
    request_.apply(repo)
    [found] = flake8(request_.path)
    assert found.startswith(f"{request_.path}:{request_.line}:")
    assert flake8("-", "--stdin-display-name", request_.path, input=(repo.root / request_.path).read_text()) == [found]
    assert flake8() == flake8("--jobs", "2") == ["./inventory.py:6:16: KH202"]

    repo.run("check", "--write-baseline", "known.json")
    repo.write("kubeheft.toml", 'baseline = "known.json"\n')
    reshuffle(repo, "python")
    assert flake8() == flake8(request_.path) == []
