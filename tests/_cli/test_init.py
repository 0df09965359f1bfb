import json
import os
import pty
import re
import shlex
import shutil
import subprocess
import tomllib

import pytest

from tests.samples import ALL_PODS, ROOT, daemon_set, python, tool

SETTINGS, BASELINE = "kubeheft.toml", "kubeheft-baseline.json"
SCRIPT = python(ALL_PODS) + '\n\nif __name__ == "__main__":\n    report()\n'


@pytest.fixture
def demo(repo):
    shutil.copytree(ROOT / "fixtures" / "demo", repo.root, dirs_exist_ok=True)
    repo.write("chart/Chart.yaml", "kubeVersion: '>=1.29.0-0 <1.33.0-0'\n")
    return repo


def written(repo, name=SETTINGS):
    return (repo.root / name).read_text("utf-8")


def results(repo):
    return [repo.run(command, "--format", form) for command in ("check", "cost") for form in ("text", "json")]


def uncommented(text):
    return re.sub(r"^# (?=[\w-]+ = |\[)", "", text, flags=re.M)


def test_it_lists_what_it_found(demo):
    assert demo.run("init").status == 0
    text = written(demo)
    assert "chart/Chart.yaml has kubeVersion >=1.29.0-0 <1.33.0-0" in text
    assert re.search(r"k8s.io/client-go v0\.\d+\.\d+, in go.mod", text)
    assert "Program agent starts in agent/main.go" in text
    assert "DaemonSet netagent, on every node, in deploy/daemonset.yaml" in text


def test_results_stay_the_same_and_follow_later_changes(demo):
    before = results(demo)
    demo.run("init")
    assert tomllib.loads(written(demo)) == {}
    assert results(demo) == before
    demo.write("deploy/daemonset.yaml", written(demo, "deploy/daemonset.yaml").replace("DaemonSet", "Deployment"))
    assert results(demo) != before


def test_every_example_loads_when_it_is_turned_on(demo):
    demo.run("init", "--baseline")
    text = uncommented(written(demo))
    demo.write(SETTINGS, text)
    settings = tomllib.loads(text)
    assert (settings["kube-version"], settings["programs"]["agent"]) == (">=1.29,<=1.32", {"replicas": "per-node"})
    assert demo.findings("--no-baseline")


@pytest.mark.parametrize("name", ['a"]\nnodes = 1 #', 'a.b "c" \\', "a\r\x1b[2J\x7f\u2028"], ids=ascii)
def test_a_name_stays_in_its_comment_or_key(repo, name):
    repo.write(f"{name}.py", SCRIPT)
    repo.write("not UTF-8: \udce9.yaml", daemon_set("other", name=json.dumps(name)))
    repo.write("chart/Chart.yaml", 'kubeVersion: ">=1.29 ||\\nnodes = 1"\n')
    assert "1 program and 1 workload" in repo.run("init").out
    text = written(repo)
    assert tomllib.loads(text) == {}
    assert text.replace("\n", "").isprintable()
    settings = tomllib.loads(uncommented(text))
    assert "nodes" not in settings
    assert list(settings.get("programs", ())) == ([name] if name.isprintable() else [])


@pytest.mark.parametrize(
    ("name", "content", "line"),
    [
        ("requirements.txt", "kubernetes-stubs==1\nKubernetes[adal]==31.0.0 \\\n  --hash=a\n", "kubernetes 31.0.0"),
        ("requirements/base.txt", "kopf  # operators\n", "kopf of any version"),
        ("pyproject.toml", "project.dependencies = ['pykube_ng >=23, <24; os_name==\"posix\"']", "pykube-ng >=23, <24"),
        ("pyproject.toml", "tool.poetry.dependencies.kr8s = {version = '^0.20'}", "kr8s ^0.20"),
        ("uv.lock", "[[package]]\nname = 'lightkube'\nversion = '0.17.1'", "lightkube 0.17.1"),
        ("go.mod", "module a\nrequire (\nhelm.sh/helm/v3 v3.16.1\nexample.com/b v1.0.0\n)", "helm.sh/helm/v3 v3.16.1"),
    ],
)
def test_library_versions_are_read_from(repo, name, content, line):
    repo.write("app/a.py", python(ALL_PODS))
    repo.write(name, content)
    repo.write("poetry.lock", "not TOML")
    repo.run("init")
    assert re.findall(r"^#   - (.*)", written(repo), re.M) == [f"{line}, in {name}"]


@pytest.mark.parametrize("folder", [".", "agent"])
@pytest.mark.parametrize(
    ("name", "content"), [(SETTINGS, "# mine"), (".kubeheft.toml", ""), ("pyproject.toml", "[tool.kubeheft]\n")]
)
def test_settings_are_neither_replaced_nor_shadowed(demo, folder, name, content):
    demo.write(name, content)
    before = sorted(demo.root.rglob("*"))
    assert f"{name}: these settings already apply" in demo.refusal("init", folder, "--baseline")
    assert (sorted(demo.root.rglob("*")), written(demo, name)) == (before, content)


def test_a_baseline_hides_todays_findings_but_for_those_under_other_settings(demo):
    demo.write("scripts/kubeheft.toml")
    apart = demo.found("scripts")
    assert f"Wrote {len(demo.found()) - len(apart)} findings" in demo.run("init", "--baseline").out
    assert demo.found() == apart != []


def test_an_existing_baseline_is_left_alone(demo):
    demo.write(BASELINE, "mine")
    assert f"{BASELINE}: exists" in demo.refusal("init", "--baseline")
    assert f"Left {BASELINE}" in demo.run("init").out
    assert (written(demo, BASELINE), tomllib.loads(written(demo))) == ("mine", {})


def test_with_no_terminal_the_hint_is_a_command_that_works(repo):
    repo.write("my app/a.py", python(ALL_PODS))
    hint = repo.run("init", "my app").out.splitlines()[-1]
    assert sorted(os.listdir("my app")) == ["a.py", SETTINGS]
    repo.run(*shlex.split(hint)[1:])
    repo.write(f"my app/{SETTINGS}", written(repo, f"my app/{SETTINGS}").replace("# baseline", "baseline"))
    assert repo.found() == []


@pytest.mark.parametrize(
    ("flags", "keys", "status", "files"),
    [
        ([], b"y\n", 0, {SETTINGS, BASELINE}),
        ([], b"\n", 0, {SETTINGS}),
        ([], b"\x04", 130, set()),
        (["--no-baseline"], b"y\n", 0, {SETTINGS}),
    ],
)
def test_a_terminal_is_asked(repo, flags, keys, status, files):
    repo.write("a.py", python(ALL_PODS))
    screen, terminal = pty.openpty()
    os.write(screen, keys)
    done = subprocess.run([tool("kubeheft"), "init", *flags], stdin=terminal, stderr=terminal, timeout=60)
    os.close(screen)
    os.close(terminal)
    assert (done.returncode, set(os.listdir()) - {".git", "a.py"}) == (status, files)


def test_with_no_findings_there_is_no_baseline(repo):
    assert "no findings" in repo.run("init", "--baseline").out
    assert sorted(os.listdir()) == [".git", SETTINGS]


def test_a_failure_leaves_neither_file(demo, monkeypatch):
    def disk_fills(descriptor):
        if os.path.exists(BASELINE):
            raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_fills)
    assert f"{BASELINE}: cannot be written: No space" in demo.refusal("init", "--baseline")
    assert not list(demo.root.glob("*kubeheft*"))


def test_outside_a_repository_the_baseline_is_named_from_the_new_root(repo):
    shutil.rmtree(repo.root / ".git")
    repo.write("app/a.py", python(ALL_PODS))
    assert "now the project's root" in repo.run("init", "app", "--baseline").err
    assert [entry["path"] for entry in json.loads(written(repo, f"app/{BASELINE}"))["known"]] == ["a.py"]


@pytest.mark.parametrize(("path", "cause"), [("missing", "no such folder"), ("go.mod", "not a folder"), ("", "empty")])
def test_a_bad_path(demo, path, cause):
    assert cause in demo.refusal("init", path)
