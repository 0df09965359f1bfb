"""Each way of installing kubeheft, done for real from a copy of the working tree."""

import asyncio
import os
import shutil
import sys
from pathlib import Path

import pytest
import yaml

from tests._execution.shipping import SCRIPT
from tests.editor import editing
from tests.pull_requests import COSTLIER, commit, edit, git, reshuffle, start
from tests.samples import ALL_PODS, GO_PODS, ROOT, daemon_set, go, must, python, spawn, tool

GIT = ("git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false")


@pytest.fixture(scope="module")
def origin(tmp_path_factory):
    folder = tmp_path_factory.mktemp("origin")
    for path in ROOT.iterdir():
        if path.is_file() and path.name != ".git":  # it is a file in a linked work tree
            shutil.copy(path, folder)
    for name in ("linter", "recipes", "rules", "docs"):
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
def test_an_install_works_outside_the_checkout(repo, faulty, origin, built, tmp_path, source):
    programs = tmp_path / "environment" / "bin"
    must(tool("uv"), "venv", "--python", sys.executable, programs.parent)
    url = f"git+{origin.as_uri()}" if source == "git" else next(built.glob(source)).as_uri()
    must(tool("uv"), "pip", "install", "--python", programs / "python", url)
    done = spawn(programs / "kubeheft", "check")
    assert (done.returncode, done.stdout.count("error[KH104]")) == (1, 2)
    assert "list-hits-etcd" in must(programs / "kubeheft", "explain", "KH101")
    assert "func EachPod" in must(programs / "kubeheft", "explain", "client-go/page")
    log = ROOT / "fixtures" / "outage" / "audit.log.gz"
    assert "node-agent" in must(programs / "kubeheft", "audit", log)
    needing = {
        "html": ["audit", log, "--format", "html"],
        "lsp": ["server"],
        "profile": ["profile", "--kubeconfig", "none"],
    }
    for extra, command in needing.items():
        lacking = spawn(programs / "kubeheft", *command)
        assert (lacking.returncode, lacking.stderr.count("\n"), f"[{extra}]" in lacking.stderr) == (2, 1, True)
    assert len(list(programs.parent.glob("lib/*/site-packages/kubeheft/_report/html/templates/*"))) == 3
    packs = Path(must(programs / "kubeheft", "semgrep-rules").strip())
    assert packs.is_relative_to(programs.parent)
    assert sorted(path.name for path in packs.rglob("*.yaml")) == sorted(
        path.name for path in ROOT.glob("rules/*/*.yaml")
    )
    assert not {"flake8", "semgrep"} & {path.name for path in programs.iterdir()}

    git(repo, "init")
    commit(repo)
    sayings = {
        "cost": "list pods",
        "diff HEAD": "No request is more expensive",
        "estimate /api/v1/pods": "etcd",
        "schema": "kube-version",
        "completion bash": "complete",
        "init --no-baseline": "kubeheft.toml",
    }
    for command, saying in sayings.items():
        assert saying in must(programs / "kubeheft", *command.split())

    must(
        tool("uv"),
        "pip",
        "install",
        "--python",
        programs / "python",
        "--constraints",
        ROOT / "requirements.txt",
        f"kubeheft[lsp] @ {url}",
    )
    [finding] = asyncio.run(shown_in_an_editor(repo.root, programs / "kubeheft"))
    assert finding.code_description.href.startswith(programs.parent.as_uri())


async def shown_in_an_editor(root, program):
    async with editing(root, program=str(program)) as editor:
        editor.open("a.py")
        return await editor.diagnostics("a.py")


@pytest.fixture(scope="module")
def hook_home(tmp_path_factory):
    return tmp_path_factory.mktemp("pre-commit")


@pytest.fixture
def pre_commit(repo, origin, hook_home):
    revision = must("git", "rev-parse", "HEAD", cwd=origin).strip()
    hooks = {"repos": [{"repo": str(origin), "rev": revision, "hooks": [{"id": "kubeheft"}]}]}
    repo.write(".pre-commit-config.yaml", yaml.safe_dump(hooks))
    environment = os.environ | {"PRE_COMMIT_HOME": str(hook_home)}
    return lambda *arguments: spawn(tool("pre-commit"), "run", *arguments, env=environment)


def test_pre_commit(repo, faulty, pre_commit):
    repo.write("kubeheft.toml", 'exclude = ["old"]\n')
    repo.write("old/c.py", python(ALL_PODS))
    repo.write("connection.py", "from kubernetes import client\n\napi = client.CoreV1Api()\n")
    repo.write("sibling.py", f"from connection import api\n\n{ALL_PODS}\n")
    must("git", "init")
    must("git", "add", ".")

    everything = pre_commit("--all-files")
    assert everything.returncode == 1
    assert repo.run("check").out in everything.stdout
    assert "Found 3 errors" in everything.stdout
    assert "--> sibling.py:3:5" in pre_commit("--files", "sibling.py").stdout
    assert pre_commit("--files", "old/c.py", "connection.py").returncode == 0


def adopt(repo):
    repo.run("check", "--write-baseline", "known.json")
    repo.write("kubeheft.toml", 'baseline = "known.json"\n')
    commit(repo)


@pytest.mark.parametrize("request_", COSTLIER, ids=str)
def test_the_hook_stops_a_change_at_its_line_and_passes_a_later_move(repo, pre_commit, request_):
    start(repo, request_.language)
    adopt(repo)
    request_.apply(repo)
    git(repo, "add", "--all")
    stopped = pre_commit()
    assert stopped.returncode == 1
    assert f"--> {request_.path}:{request_.line}:" in stopped.stdout

    adopt(repo)
    reshuffle(repo, request_.language)
    git(repo, "add", "--all")
    passed = pre_commit()
    assert (passed.returncode, "Passed" in passed.stdout) == (0, True), passed.stdout


@pytest.fixture(scope="module")
def action(origin, tmp_path_factory):
    """Installs as the action does, and gives a function that runs its main step, with the summary that it writes."""
    folder = tmp_path_factory.mktemp("runner")
    _, install, check = yaml.safe_load((origin / "action.yml").read_text())["runs"]["steps"]
    runner = {"RUNNER_TEMP": folder, "GITHUB_ACTION_PATH": origin, "GITHUB_STEP_SUMMARY": folder / "summary.md"}

    def run(step=check, **inputs):
        runner["GITHUB_STEP_SUMMARY"].write_text("")
        environment = dict.fromkeys(step["env"], "") | inputs | {name: str(path) for name, path in runner.items()}
        done = spawn("bash", "-eo", "pipefail", "-c", step["run"], env=os.environ | environment)
        return done, runner["GITHUB_STEP_SUMMARY"].read_text()

    assert run(install, PYTHON=sys.executable)[0].returncode == 0
    return run


def test_the_action_on_a_push(repo, faulty, action):
    push = {"BASE": "auto", "GITHUB_EVENT_NAME": "push"}
    done, summary = action(
        PATHS="my pkg\n", KUBE_VERSION=">=1.29, <1.31", SARIF_FILE="out.sarif", SUMMARY="true", **push
    )
    assert (done.returncode, done.stdout.count("::error file=my pkg/b.go"), done.stdout.count("\n")) == (1, 1, 1)
    assert "KH101" in Path("out.sarif").read_text()
    assert "`my pkg/b.go:11`" in summary
    assert action(PATHS=".", CLUSTER="small", FAIL_ON="error")[0].returncode == 0
    assert action(PATHS="missing", SARIF_FILE="none.sarif")[0].returncode == 2
    assert not Path("none.sarif").exists()


def test_the_action_takes_values_and_manifests(repo, action):
    repo.write("agent.py", SCRIPT)
    template = daemon_set("python, agent.py", kind="Deployment", spec="replicas: {{ .Values.count }}")
    for name, text in {"Chart.yaml": "name: a\n", "values.yaml": "count: 1\n", "templates/a.yaml": template}.items():
        repo.write(f"my chart/{name}", text)
    repo.write("my values.yaml", "count: 900\n")
    repo.write("../rendered.yaml", daemon_set("python, agent.py"))
    for inputs, status in (
        ({}, 0),
        ({"VALUES": "my values.yaml\n", "CHART": "my chart"}, 1),
        ({"VALUES": "my values.yaml", "SET": "count=900\ncount=1"}, 0),
        ({"MANIFESTS": "../rendered.yaml"}, 1),
    ):
        assert action(PATHS=".", **inputs)[0].returncode == status


def test_the_action_on_a_pull_request_in_a_shallow_clone(repo, action, tmp_path, monkeypatch):
    start(repo, "go")
    git(repo, "switch", "--create", "topic")
    edit(repo, "report.go", '"app=web"', '""')
    commit(repo)
    git(repo, "switch", "--create", "merged", "main")
    git(repo, "merge", "--no-ff", "--message", "Merge", "topic")
    git(repo, "clone", "--depth", "1", repo.root.as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    event = {"GITHUB_EVENT_NAME": "pull_request", "GITHUB_SHA": git(repo, "rev-parse", "HEAD")}

    done, summary = action(PATHS=".", BASE="auto", SUMMARY="true", **event)
    assert (done.returncode, done.stdout.count("::error file=report.go,line=10,")) == (1, 1)
    assert "2.0 MB to 200 MB a minute" in summary
    assert action(PATHS=".", BASE="HEAD")[0].returncode == 1
    assert action(PATHS=".", BASE="HEAD", ONLY_CHANGES="true")[0].returncode == 0

    done, _ = action(PATHS=".", BASE="auto", **event | {"GITHUB_SHA": "0" * 40})
    assert (done.returncode, "not compared" in done.stdout) == (2, True)
