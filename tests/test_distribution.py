"""Each way of installing kubeheft, done for real from a copy of the working tree."""

import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests.samples import ALL_PODS, GO_PODS, ROOT, go, must, python, spawn, tool

GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("origin")
    for path in ROOT.iterdir():
        if path.is_file() and path.name != ".git":  # it is a file in a linked work tree
            shutil.copy(path, folder)
    for name in ("linter", "recipes", "rules"):
        shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
    for arguments in (["init"], ["add", "."], ["commit", "--message", "Release"]):
        must(*GIT, *arguments, cwd=folder)
    return folder


@pytest.fixture(scope="module")
def built(origin, tmp_path_factory):
    folder = tmp_path_factory.mktemp("dist")
    must(tool("uv"), "build", "--python", sys.executable, "--out-dir", folder, origin)
    return folder


@pytest.fixture
def faulty(repo):
    repo.write("a.py", python(ALL_PODS))
    repo.write("my pkg/b.go", go(GO_PODS))


@pytest.mark.parametrize("source", ["*.whl", "*.tar.gz", "git"])
def test_an_install_works_outside_the_checkout(faulty, origin, built, tmp_path, source):
    programs = tmp_path / "environment" / "bin"
    must(tool("uv"), "venv", "--python", sys.executable, programs.parent)
    requirement = f"git+{origin.as_uri()}" if source == "git" else next(built.glob(source))
    must(tool("uv"), "pip", "install", "--python", programs / "python", requirement)
    done = spawn(programs / "kubeheft", "check")
    assert (done.returncode, done.stdout.count("error[KH104]")) == (1, 2)
    assert "list-hits-etcd" in must(programs / "kubeheft", "explain", "KH101")
    assert "func EachPod" in must(programs / "kubeheft", "explain", "client-go/page")
    packs = Path(must(programs / "kubeheft", "semgrep-rules").strip())
    assert packs.is_relative_to(programs.parent)
    assert sorted(path.name for path in packs.rglob("*.yaml")) == sorted(
        path.name for path in ROOT.glob("rules/*/*.yaml")
    )
    assert not {"flake8", "semgrep"} & {path.name for path in programs.iterdir()}


def test_pre_commit(repo, faulty, origin, tmp_path):
    revision = must("git", "rev-parse", "HEAD", cwd=origin).strip()
    hooks = {"repos": [{"repo": str(origin), "rev": revision, "hooks": [{"id": "kubeheft"}]}]}
    repo.write(".pre-commit-config.yaml", yaml.safe_dump(hooks))
    repo.write("kubeheft.toml", 'exclude = ["old"]\n')
    repo.write("old/c.py", python(ALL_PODS))
    repo.write("connection.py", "from kubernetes import client\n\napi = client.CoreV1Api()\n")
    repo.write("sibling.py", f"from connection import api\n\n{ALL_PODS}\n")
    must("git", "init")
    must("git", "add", ".")

    def run(*arguments):
        return spawn(
            tool("pre-commit"), "run", *arguments, env=os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "home")}
        )

    everything = run("--all-files")
    assert everything.returncode == 1
    assert repo.run("check").out in everything.stdout
    assert "Found 3 errors" in everything.stdout
    assert "--> sibling.py:3:5" in run("--files", "sibling.py").stdout
    assert run("--files", "old/c.py", "connection.py").returncode == 0


def test_the_scripts_of_the_action(repo, faulty, origin, tmp_path):
    _, install, check = yaml.safe_load((origin / "action.yml").read_text())["runs"]["steps"]
    runner = {"RUNNER_TEMP": tmp_path, "GITHUB_ACTION_PATH": origin, "GITHUB_STEP_SUMMARY": tmp_path / "summary.md"}

    def run(step, **inputs):
        environment = dict.fromkeys(step["env"], "") | inputs | {name: str(path) for name, path in runner.items()}
        return spawn("bash", "-eo", "pipefail", "-c", step["run"], env=os.environ | environment)

    assert run(install, PYTHON=sys.executable).returncode == 0
    done = run(check, PATHS="my pkg\n", KUBE_VERSION=">=1.29, <1.31", SARIF_FILE="out.sarif", SUMMARY="true")
    assert (done.returncode, done.stdout.count("::error file=my pkg/b.go"), done.stdout.count("\n")) == (1, 1, 1)
    assert "KH101" in Path("out.sarif").read_text()
    assert "`my pkg/b.go:11`" in runner["GITHUB_STEP_SUMMARY"].read_text()
    assert run(check, PATHS=".", CLUSTER="small", FAIL_ON="error").returncode == 0
    assert run(check, PATHS="missing").returncode == 2
