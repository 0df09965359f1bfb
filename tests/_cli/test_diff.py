import json
import shutil
import tempfile

import pytest
from markdown_it import MarkdownIt

from tests.pull_requests import CALLS, COSTLIER, commit, edit, git, reshuffle, start
from tests.samples import ALL_PODS, SAVINGS, daemon_set, python


def changes(repo, *arguments):
    result = repo.run("diff", *(arguments or ["HEAD"]), "--format", "json")
    assert result.status == any(change["fails"] for change in result.json["changes"]), result.err
    return result.json["changes"]


def brief(repo, *arguments):
    """The kind, severity and causes of each change to a request."""
    return [
        " ".join([each["kind"], each["severity"], *(f"{at['path']}:{at['line']}" for at in each["cause"])])
        for each in changes(repo, *arguments)
        if (each["after"] or each["before"])["url"]
    ]


@pytest.mark.parametrize("request_", COSTLIER, ids=str)
def test_a_multiplied_load_fails_at_the_changed_line_and_its_reversal_passes(repo, request_):
    first = start(repo, request_.language)
    request_.apply(repo)
    [change] = [each for each in changes(repo) if f"{each['path']}:{each['line']}" == CALLS[request_.language]]
    cause = [{"path": request_.path, "line": request_.line}]
    assert (change["kind"], change["fails"], change["cause"]) == ("dearer", True, cause)
    assert change["after"]["bytes_a_minute"] >= 50 * change["before"]["bytes_a_minute"]

    second = commit(repo)
    assert change in changes(repo, first, second)
    assert brief(repo, second, first) == [f"cheaper note {request_.path}:{request_.line}"]
    assert repo.run("diff", second, first).status == 0


@pytest.mark.parametrize("request_", COSTLIER, ids=str)
def test_moving_and_renaming_changes_nothing_and_hides_nothing(repo, request_):
    first = start(repo, request_.language)
    request_.apply(repo)
    commit(repo)
    reshuffle(repo, request_.language)
    result = repo.run("diff", "HEAD")
    assert (result.status, result.out.startswith("No request is more expensive or cheaper")) == (0, True)
    assert [each.split()[0] for each in brief(repo, first)] == ["dearer"]


def test_the_text_says_what_why_and_for_which_program(repo):
    start(repo, "go")
    edit(repo, "report.go", '"app=web"', '""')
    lines = repo.run("diff", "HEAD").out.splitlines()
    said = "inventory.go:12: more expensive, error[KH202]: list of all pods: 2.0 MB to 200 MB a minute on 1.32-1.38,"
    said += " because of report.go:10"
    assert lines[0].startswith(said)
    assert lines[1] == '  report.go:10 | pods, _ := listPods(cs, "")'
    assert "app 1 10 MB to 1.0 GB 2.0 MB to 200 MB" in [" ".join(line.split()) for line in lines]


def test_requests_come_and_go_with_or_without_findings(repo):
    repo.write("old.py", python("api.list_namespaced_service('a', resource_version='0')"))
    start(repo, "go")
    (repo.root / "old.py").unlink()
    repo.write("new.py", python("api.read_namespaced_pod('a', 'b')", ALL_PODS))
    assert brief(repo) == ["added error new.py:7", "added note new.py:6", "removed note old.py:6"]
    assert "2 small changes not shown" in repo.run("diff", "HEAD").out
    assert "get of one of the pods" in repo.run("diff", "HEAD", "--all").out


def test_one_caller_gets_worse_beside_one_that_was_worse_already(repo):
    repo.write("other.py", "from inventory import list_pods\n\n\ndef dump():\n    print(list_pods())\n")
    start(repo, "python")
    edit(repo, "report.py", '"app=web"', "")
    assert brief(repo) == ["dearer error report.py:5"]


def test_a_new_fault_in_the_same_request_is_costlier_and_fixing_it_is_cheaper(repo):
    calm = python(
        "while True:", "    try:", f"        return {ALL_PODS}", "    except Exception:", "        time.sleep(9)"
    )
    repo.write("a.py", "import time\n" + calm)
    first = start(repo, "go")
    edit(repo, "a.py", "time.sleep(9)", "continue")
    assert [(each["kind"], each["after"]["finding"]["code"]) for each in changes(repo)] == [("dearer", "KH203")]
    assert [each["kind"] for each in changes(repo, commit(repo), first)] == ["cheaper"]


@pytest.mark.parametrize(
    ("before", "after", "cause"),
    [
        ({"spec": "replicas: 1"}, {"spec": "replicas: 4000"}, "deploy/app.yaml:6"),
        ({"kind": "{{ .Values.kind }}", "values": "Deployment"}, {"values": "DaemonSet"}, "deploy/values.yaml:2"),
    ],
)
def test_the_cause_in_a_manifest(repo, before, after, cause):
    def ship(kind="Deployment", spec="", values=None):
        if values:
            (repo.root / "deploy/app.yaml").unlink(missing_ok=True)
            repo.write("deploy/Chart.yaml", "name: app\n")
            repo.write("deploy/values.yaml", f"tag: {values[1]}\nkind: {values}\n")
        repo.write(
            "deploy/templates/app.yaml" if values else "deploy/app.yaml", daemon_set("app", kind=kind, spec=spec)
        )

    start(repo, "go")
    ship(**before)
    commit(repo)
    ship(**before | after)
    assert brief(repo) == [f"dearer warning {cause}"]


def test_settings_that_judge_are_no_change_and_stated_replicas_are(repo):
    repo.write("kubeheft.toml", 'cluster = "small"\nignore = ["KH202"]\n')
    start(repo, "go")
    repo.write("kubeheft.toml", '[thresholds]\nwarning = "1 MB"\n')
    assert changes(repo) == []
    repo.write("kubeheft.toml", 'cluster = "large"\nreplicas = 40000\n')
    assert brief(repo) == ["dearer error kubeheft.toml:2"]


def test_a_selector_on_its_own_node_is_no_new_fleet(repo):
    script = 'import os\nfrom kubernetes import client\n\nif __name__ == "__main__":\n    api = client.CoreV1Api()\n'
    repo.write("agent.py", f"{script}    print(api.list_service_for_all_namespaces(), {ALL_PODS})\n")
    start(repo, "go")
    own = "field_selector='spec.nodeName=' + os.environ['NODE_NAME']"
    edit(repo, "agent.py", "list_pod_for_all_namespaces(", f"list_pod_for_all_namespaces({own}")
    assert brief(repo) == ["cheaper note agent.py:6"]


def test_what_fails(repo):
    start(repo, "go")
    repo.run("check", "--write-baseline", "known.json")
    edit(repo, "settings.go", "5 * time.Minute", "time.Second / 4")
    passing = ["--fail-on=error"], ["--exit-zero"], ["--ignore=KH2"], ["--cluster=small"]
    assert [repo.run("diff", "HEAD", *flags).status for flags in ([], *passing)] == [1, 0, 0, 0, 0]
    edit(repo, "settings.go", "/ 4", "/ 4 // kubeheft: ignore[KH202] agreed")
    assert brief(repo) == ["dearer note settings.go:5"]


def test_three_dots_start_from_where_the_branch_left(repo):
    start(repo, "go")
    edit(repo, "report.go", '"app=web"', '""')
    commit(repo)
    git(repo, "branch", "topic")
    edit(repo, "report.go", '""', '"app=web"')
    commit(repo)
    git(repo, "switch", "topic")
    assert len(changes(repo, "main")) == len(changes(repo, "main..topic")) == 1
    assert changes(repo, "main...") == changes(repo, "main...topic") == []


def test_it_writes_nothing_to_the_repository_and_leaves_nothing_behind(repo, tmp_path, monkeypatch):
    first = start(repo, "python")
    git(repo, "config", "core.splitIndex", "true")
    edit(repo, "settings.py", "300", "0.5")
    git(repo, "stash")
    edit(repo, "report.py", '"app=web"', "")
    git(repo, "add", "report.py")
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def state():
        """Git touches a shared index whenever it reads it."""
        files = (path for path in repo.root.rglob("*") if path.is_file())
        return {path: (path.read_bytes(), "sharedindex" in path.name or path.stat().st_mtime_ns) for path in files}

    before = state()
    assert [repo.run("diff", first, *head).status for head in ([], ["stash"])] == [1, 1]
    assert (state(), list(scratch.iterdir())) == (before, [])


def test_paths_are_from_the_working_directory(repo, monkeypatch):
    first = start(repo, "go")
    repo.write("tools/a.py", python(ALL_PODS))
    edit(repo, "report.go", '"app=web"', '""')
    second = commit(repo)
    monkeypatch.chdir(repo.root / "tools")
    assert brief(repo, first) == brief(repo, first, second) == ["added error a.py:6"]
    assert "dearer error ../report.go:10" in brief(repo, first, second, "--path", "..")


def test_a_submodule_is_left_out(repo):
    start(repo, "go")
    repo.write("library/a.py", python(ALL_PODS))
    repo.write("library/.git", "gitdir: ../.git/modules/library\n")
    assert changes(repo) == []


@pytest.mark.parametrize("way", ["bom", "crlf", "no final newline"])
def test_saving_a_file_in_another_way_is_no_change(repo, way):
    repo.write("a.py", python(ALL_PODS))
    start(repo, "go")
    repo.write("a.py", SAVINGS[way](python(ALL_PODS)))
    assert changes(repo) == []


def test_revisions_that_are_not_there(repo, tmp_path, monkeypatch):
    shutil.rmtree(repo.root / ".git")
    assert "needs a Git checkout" in repo.refusal("diff", "HEAD")
    start(repo, "go")
    commit(repo)
    assert "no revision 'mian'" in repo.refusal("diff", "mian")
    assert "no revision '--output=x'" in repo.refusal("diff", "--", "--output=x")
    assert "in either revision" in repo.refusal("diff", "HEAD", "--path", "missing")
    assert "outside the repository" in repo.refusal("diff", "HEAD", "--path", "..")
    git(repo, "branch", "stable", "HEAD~1")
    git(repo, "clone", "--depth", "1", repo.root.as_uri(), tmp_path / "clone")
    monkeypatch.chdir(tmp_path / "clone")
    assert "git fetch --unshallow" in repo.refusal("diff", "HEAD~1")
    command = repo.refusal("diff", "origin/stable").split("`")[1].split()
    git(repo, "-C", tmp_path / "clone", *command[1:])
    assert changes(repo, "origin/stable") == []
    assert "no commit in common in this shallow clone" in repo.refusal("diff", "origin/stable...")


def test_what_is_broken_now_spoils_the_run_and_what_was_broken_does_not(repo):
    repo.write("a.py", python(ALL_PODS, "<<<<<<< ours"))
    broken = start(repo, "go")
    repo.write("kubeheft.toml", "ignor = []\n")
    misspelt = commit(repo)
    repo.write("kubeheft.toml", "")
    repo.write("a.py", python("pass"))
    fixed = repo.run("diff", misspelt)
    assert (fixed.status, "a.py at" in fixed.err, "read with no settings" in fixed.err) == (0, True, True)
    result = repo.run("diff", commit(repo), broken)
    assert (result.status, result.err.startswith("error: a.py: not checked")) == (2, True)
    assert f"{misspelt[:12]}:kubeheft.toml" in repo.refusal("diff", broken, misspelt)


def test_formats_for_review_stand_on_the_changed_line(repo):
    first = start(repo, "go")
    edit(repo, "report.go", '"app=web"', '""')
    second = commit(repo)

    def shown(form, *revisions):
        return repo.run("diff", *(revisions or (first, second)), "--format", form).out

    assert shown("github").startswith("::error file=report.go,line=10,")
    assert shown("github", second, first).startswith("::notice file=report.go,line=10,")
    assert json.loads(shown("gitlab"))[0]["location"] == {"path": "report.go", "lines": {"begin": 10}}
    [result] = json.loads(shown("sarif"))["runs"][0]["results"]
    places = [each["physicalLocation"] for each in (*result["locations"], *result["relatedLocations"])]
    assert [(at["artifactLocation"]["uri"], at["region"]["startLine"]) for at in places[:2]] == [
        ("report.go", 10),
        ("inventory.go", 12),
    ]


def test_names_stay_text(repo):
    start(repo, "go")
    repo.write("<b>|[a](b)\x1b[31m.py", python(ALL_PODS))
    repo.write("deploy/app.yaml", daemon_set("app", name='"<img src=x>"'))
    html = MarkdownIt("commonmark").enable("table").render(repo.run("diff", "HEAD", "--format", "markdown").out)
    assert ("&lt;b&gt;|[a](b)" in html, "&lt;img" in html) == (True, True)
    assert not any(markup in html for markup in ("<b>", "<a ", "<img"))
    assert not any("\x1b" in repo.run("diff", "HEAD", "--format", form).out for form in ("text", "github"))


def test_a_selector_that_is_in_doubt_both_times_is_no_change(repo):
    start(repo, "python")
    edit(repo, "report.py", '"app=web"', "config.selector()")
    edit(repo, "report.py", "from inventory", "import config\nfrom inventory")
    edit(repo, "settings.py", "300", "0.05")
    commit(repo)
    edit(repo, "report.py", "config.selector()", 'config.selector() if config.narrow else ""')
    assert changes(repo) == []
    edit(repo, "report.py", 'config.selector() if config.narrow else ""', '""')
    assert brief(repo) == ["dearer error report.py:6"]
