"""Nothing private reaches a report or the cache, and nothing that kubeheft reads is written over."""

import json
import re

import pytest

from tests.pull_requests import commit
from tests.samples import ALL_PODS, daemon_set, python, script

MARK = "private-7f3a9c"
PRIVATE = python(f'api.list_pod_for_all_namespaces(label_selector="token={MARK}", resource_version=0)')
LOG = json.dumps({"auditID": "1", "stage": "ResponseComplete", "verb": "list", "requestURI": "/api/v1/pods"}) + "\n"


@pytest.fixture
def cached(tmp_path, monkeypatch):
    monkeypatch.setenv("KUBEHEFT_CACHE_DIR", str(tmp_path / "cache"))
    return lambda: b"".join(path.read_bytes() for path in (tmp_path / "cache").iterdir())


@pytest.mark.parametrize("target", ["../home/mine.py", ".git/mine.py"])
def test_a_link_out_of_the_project_is_not_read_cached_or_fixed(repo, cached, target):
    repo.write("a.py", python(ALL_PODS))
    outside = repo.write(target, PRIVATE)
    (repo.root / "mine.py").symlink_to(target)
    (repo.root / "script").symlink_to(target)
    for arguments in (["cost", "--format", "json"], ["check", "--fix"], ["check", "--fix", "mine.py"]):
        result = repo.run(*arguments)
        assert (result.status, MARK in result.out) == (2, False)
        assert "mine.py: not checked: a link that leads out of the project" in result.err
    assert (outside.read_text(), b"a.py" in cached(), MARK.encode() in cached()) == (PRIVATE, True, False)


@pytest.mark.parametrize(
    ("name", "text", "settings"),
    [
        ("a.yaml", daemon_set("python, agent.py", name=MARK), ""),
        (".kubeheft.toml", f"{MARK} = 1", ""),
        ("cluster.toml", f"{MARK} = 1", 'cluster = "cluster.toml"'),
        ("known.json", f'{{"schema": 2, "{MARK}": 1}}', 'baseline = "known.json"'),
    ],
)
def test_nor_is_any_other_input(repo, name, text, settings):
    repo.write("agent.py", script(ALL_PODS))
    repo.write("kubeheft.toml", settings)
    (repo.root / name).symlink_to(repo.write("../home/mine", text))
    result = repo.run("check")
    assert (result.status, MARK in result.out + result.err, "leads out" in result.err) == (2, False, True)


@pytest.mark.parametrize("flag", ["-o", "--write-baseline"])
@pytest.mark.parametrize(("link", "target", "name"), [("out", "../home/mine", "out"), ("out", "../home", "out/mine")])
def test_nothing_is_written_through_one(repo, flag, link, target, name):
    repo.write("a.py", python(ALL_PODS))
    outside = repo.write("../home/mine")
    (repo.root / link).symlink_to(target)
    assert "leads out of the project" in repo.refusal("check", flag, name)
    assert outside.read_text() == ""
    assert repo.run("check", flag, "../home/mine").status < 2
    assert outside.read_text()


SECRET = f"apiVersion: v1\nkind: Secret\nstringData:\n  password: {MARK}\n---\n"
VARIABLE = f"env: [{{name: PASSWORD, value: {MARK}}}]"
ONE_LINE = {"apiVersion": "apps/v1", "kind": "DaemonSet", "metadata": {"name": "a"}}
CONTAINER = {"image": "a", "command": ["agent.py"], "env": [{"name": "A", "value": MARK}]}
SHIPPED = {
    "secret": {
        "a.yaml": SECRET + daemon_set("python, agent.py").replace("apiVersion: apps/v1\n", "") + "apiVersion: v1"
    },
    "variable": {"a.yaml": daemon_set("python, agent.py", container=VARIABLE)},
    "argument": {"a.yaml": daemon_set(f"python, agent.py, --password={MARK}")},
    "one line": {"a.json": json.dumps(ONE_LINE | {"spec": {"template": {"spec": {"containers": [CONTAINER]}}}})},
    "image": {
        "a.yaml": daemon_set("python, agent.py").replace("example.com/image", "controller"),
        "Dockerfile": f"FROM a\nENV A={MARK}\n",
    },
}


@pytest.mark.parametrize("files", SHIPPED.values(), ids=SHIPPED)
def test_secrets_and_variables_reach_no_report_and_not_the_cache(repo, cached, files):
    repo.write("agent.py", script(ALL_PODS))
    commit(repo)
    for name, text in files.items():
        repo.write(name, text)
    commands = ["check"], ["check", next(iter(files))], ["cost", "--format", "html"], ["diff", "HEAD"]
    for arguments in commands:
        result = repo.run(*arguments, "--kube-version", "1.33", "--apiserver-memory", "8Gi")
        assert ("4,000" in result.out, MARK in result.out + result.err) == (True, False), arguments
    assert MARK.encode() not in cached()


INPUTS = {
    "known.json": '{"schema": 2, "known": [\n]}\n',
    "deploy.json": json.dumps(ONE_LINE),
    "prod.profile": "nodes = 30\n",
    "deploy/a.yaml": "a: 1\n",
    "Dockerfile": "FROM a\n",
    "go.mod": "module a\n",
    "bin/agent": "#!/usr/bin/python\n",
    ".gitignore": "a\n",
    ".git/config": "[core]\n",
    "requirements.txt": "kopf\n",
    "Kustomization": "resources: []\n",
}


@pytest.mark.parametrize(("name", "text"), INPUTS.items(), ids=INPUTS)
def test_a_report_replaces_no_input(repo, name, text):
    path = repo.write(name, text)
    assert "cannot be written" in repo.refusal("cost", "-o", name)
    assert path.read_text() == text


@pytest.mark.parametrize("form", ["text", "json", "sarif", "gitlab"])
def test_it_replaces_an_earlier_report(repo, form):
    repo.write("a.py", python(f"nodes = {ALL_PODS}"))
    assert [repo.run("check", "--format", form, "-o", "report.json").status for _ in range(2)] == [1, 1]


def test_it_replaces_no_log_in_a_folder(repo):
    path = repo.write("logs/audit.log", LOG)
    assert "cannot be written" in repo.refusal("audit", "logs", "-o", "logs/audit.log")
    assert path.read_text() == LOG


def test_a_baseline_replaces_no_empty_input(repo):
    path = repo.write("__init__.py")
    assert "remove it first" in repo.refusal("check", "--write-baseline", "__init__.py")
    assert path.read_text() == ""


def test_a_broken_manifest_takes_nothing_from_a_baseline(repo):
    repo.write("agent.py", script("api.list_node()"))
    repo.write("a.yaml", daemon_set("python, agent.py"))
    repo.run("check", "--write-baseline", "known.json")
    known = (repo.root / "known.json").read_text()
    repo.write("a.yaml", daemon_set("python, agent.py") + "a: b: c\n")
    assert "known.json was left as it is" in repo.refusal("check", "--write-baseline", "known.json")
    assert (repo.root / "known.json").read_text() == known


def test_a_profile_is_not_written_through_a_link(repo):
    (repo.root / "kubeheft-cluster.toml").symlink_to("../elsewhere.toml")
    assert "leads out of the project" in repo.refusal("profile", "--kubeconfig", repo.write("empty"))


def test_init_reads_no_requirements_through_a_linked_folder(repo):
    repo.write("a.py", python(ALL_PODS))
    repo.write("../home/a.txt", "kubernetes==987.654\n")
    (repo.root / "requirements").symlink_to("../home")
    repo.run("init", "--no-baseline")
    assert "987.654" not in (repo.root / "kubeheft.toml").read_text()


def test_html_has_no_rows_for_the_lines_that_it_keeps_back(repo):
    repo.write("agent.py", script("api.list_node()"))
    repo.write("a.yaml", daemon_set("python, agent.py"))
    page = repo.run("cost", "--format", "html").out
    excerpt = page.partition("DaemonSet agent runs it")[2].partition("</td>")[0]
    assert re.findall("<code>(.*)</code></div>", excerpt) == ["kind: DaemonSet"]
