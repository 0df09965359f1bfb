"""`diff` passes a change only if it has compared it."""

import shutil

import pytest

from tests.pull_requests import commit, git
from tests.samples import ALL_PODS, GO_MOD, GO_PODS, daemon_set, go, python, script

QUIET, LOUD = python("api.read_node('a')"), python(ALL_PODS)


def write(repo, files):
    for name, text in files.items():
        repo.write(name, text)


def committed(repo, files):
    write(repo, files)
    git(repo, "add", "--all", "--force")
    return commit(repo)


def diff(repo, *arguments):
    return repo.run("diff", *arguments, "--kube-version", "1.33")


@pytest.mark.parametrize("folder", ["services/agent", "third_party/agent", "vendor/a/tests/agent"])
def test_in_an_inner_folder(repo, monkeypatch, folder):
    first = committed(repo, {f"{folder}/pyproject.toml": "", f"{folder}/a.py": QUIET})
    second = committed(repo, {f"{folder}/a.py": LOUD})
    monkeypatch.chdir(repo.root / folder)
    assert [diff(repo, *revisions).status for revisions in ([first], [first, second], [second])] == [1, 1, 0]


@pytest.mark.parametrize("folder", ["deploy", "third_party"])
def test_a_path_with_nothing_to_compare_is_refused(repo, folder):
    committed(repo, {"a.py": QUIET, "deploy/a.yaml": "", "third_party/a.py": QUIET})
    result = diff(repo, "HEAD", "--path", folder)
    assert (result.status, "no file was checked" in result.err) == (2, True)


def test_a_sparse_checkout_is_compared_whole(repo):
    files = {"code/agent.py": script("pass"), "deploy/a.yaml": daemon_set("python, agent.py"), "tools/a.py": QUIET}
    committed(repo, files)
    committed(repo, {"tools/a.py": LOUD})
    git(repo, "sparse-checkout", "set", "code")
    assert [diff(repo, base).status for base in ("HEAD~1", "HEAD")] == [1, 0]
    repo.write("code/agent.py", script("api.list_node()"))  # an error only from the DaemonSet, which is not on disk
    report = diff(repo, "HEAD", "--format", "json")
    assert (report.status, report.json["head"], report.json["changes"][0]["path"]) == (1, None, "code/agent.py")


def test_a_partial_clone_that_cannot_fetch(repo, monkeypatch):
    committed(repo, {"a.py": QUIET})
    committed(repo, {"a.py": LOUD})
    git(repo, "config", "uploadpack.allowFilter", "true")
    git(repo, "clone", "--quiet", "--filter=blob:none", "--no-checkout", repo.root.as_uri(), "../clone")
    shutil.rmtree(repo.root / ".git")
    monkeypatch.chdir(repo.root / "../clone")
    assert "partial clone" in repo.refusal("diff", "HEAD~1", "HEAD")
    assert "never checked out" in repo.refusal("diff", "HEAD~1")


@pytest.mark.parametrize("name", ["a.py", "deploy.yaml"])
def test_a_file_that_the_clone_has_lost(repo, name):
    committed(repo, {"a.py": QUIET, "b.py": QUIET + "\n"})
    committed(repo, {name: LOUD})
    blob = git(repo, "rev-parse", f"HEAD:{name}")
    (repo.root / ".git/objects" / blob[:2] / blob[2:]).unlink()
    result = diff(repo, "HEAD~1", "HEAD")
    assert (result.status, f"{name}: not checked: this clone lacks it" in result.err) == (2, True)


def test_a_filter_that_fails(repo):
    committed(repo, {".gitattributes": "*.bin filter=vault\n", "a.bin": "x", "z.py": QUIET})
    committed(repo, {"z.py": LOUD})
    git(repo, "config", "filter.vault.smudge", "false")
    git(repo, "config", "filter.vault.required", "true")
    assert "a.bin" in repo.refusal("diff", "HEAD~1", "HEAD")


ESCAPES = {
    "exclude": {"app/a.py": LOUD, "kubeheft.toml": 'exclude = ["a.py"]\n'},
    "exclude of a new file": {"app/new.py": LOUD, "app/.kubeheft.toml": 'exclude = ["new.py"]\n'},
    "exclude of the manifest": {"agent.py": script("api.list_node()"), "kubeheft.toml": 'exclude = ["*.yaml"]\n'},
    "generated": {"app/a.py": "# @generated\n" + LOUD},
    "build tag": {"a.go": "//go:build e2e\n\n" + go(GO_PODS)},
    "gitignore": {"app/a.py": LOUD, ".gitignore": "app\n"},
    "virtual environment": {"app/a.py": LOUD, "app/pyvenv.cfg": ""},
}


@pytest.mark.parametrize("files", ESCAPES.values(), ids=ESCAPES)
def test_a_change_cannot_leave_itself_out(repo, files):
    shipped = {"agent.py": script("pass"), "deploy.yaml": daemon_set("python, agent.py")}
    first = committed(repo, {"app/a.py": QUIET, "go.mod": GO_MOD, "a.go": go("_ = cs"), **shipped})
    write(repo, files)
    assert diff(repo, first).status == 1
    assert diff(repo, first, committed(repo, {})).status == 1


def test_leaving_out_old_code_or_taking_it_back_in_is_no_change(repo):
    first = committed(repo, {"a.py": LOUD, "b.py": QUIET})
    second = committed(repo, {"kubeheft.toml": 'exclude = ["a.py"]\n'})
    for revisions in ([first, second], [second, first]):
        assert diff(repo, *revisions, "--format", "json").json["changes"] == []


@pytest.mark.parametrize(
    ("files", "said"),
    [
        ({"a.py": LOUD, "kubeheft.toml": 'ignore = ["KH1"]\n'}, "the settings in kubeheft.toml keep 1 finding"),
        ({"a.py": "# kubeheft: ignore-file[KH104] trust us\n" + LOUD}, "warning KH104 at a.py:1"),
        ({"new.py": "# @generated\n" + LOUD}, "generated leave out 1 file: new.py"),
    ],
)
def test_what_lets_a_change_pass_is_named(repo, files, said):
    first = committed(repo, {"a.py": QUIET})
    second = committed(repo, files)
    result = diff(repo, first, second, "--format", "markdown")
    assert (result.status, said in result.err, said in result.out.replace("`", "")) == (0, True, True)
    assert diff(repo, first, second, "--isolated").status == 1
    assert diff(repo, second).err == ""


def test_a_submodule_that_moved_is_named(repo):
    first = committed(repo, {"a.py": QUIET})
    git(repo, "update-index", "--add", "--cacheinfo", f"160000,{first},lib")
    assert "lib is a submodule" in diff(repo, "HEAD").err


@pytest.mark.parametrize("marker", ["pyvenv.cfg", "conda-meta/history"])
def test_a_change_cannot_pass_for_a_virtual_environment(repo, marker):
    first = committed(repo, {"a.py": QUIET})
    second = committed(repo, {f"new/{marker}": "", "new/b.py": LOUD})
    assert [diff(repo, *revisions).status for revisions in ([first], [first, second])] == [1, 1]
    git(repo, "rm", "--cached", "-r", "new")
    assert diff(repo, first).status == 0


def test_an_empty_head_is_not_the_working_tree(repo):
    committed(repo, {"a.py": QUIET})
    assert "no revision ''" in repo.refusal("diff", "HEAD", "")


def test_the_headline_claims_nothing_of_what_was_not_read(repo):
    committed(repo, {"a.py": LOUD, "b.py": QUIET, "docs/a.txt": ""})
    assert "No code was compared" in diff(repo, "HEAD", "--path", "docs").out
    repo.write("a.py", LOUD + "def (")
    said = " ".join(diff(repo, "HEAD").out.split())
    assert "The comparison is incomplete, as 1 file could not be read." in said
    assert "removed" not in said
