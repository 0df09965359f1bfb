import pytest

from tests.samples import ALL_PODS, GO_PODS, STORAGE_CLASSES, go, python

INTEGER = python("api.list_node(resource_version=0)")
QUOTED = python('api.list_node(resource_version="0")')


@pytest.mark.parametrize(
    ("call", "flags", "status"),
    [
        ("pass", [], 0),
        (STORAGE_CLASSES, [], 0),
        (STORAGE_CLASSES, ["--fail-on", "note"], 1),
        (ALL_PODS, [], 1),
        (ALL_PODS, ["--exit-zero"], 0),
        (ALL_PODS, ["--ignore", "KH2,KH1", "--ignore", "KH3"], 0),
        ("api.list_node(", ["--exit-zero"], 2),
    ],
)
def test_exit_status(repo, call, flags, status):
    repo.write("a.py", python(call))
    assert repo.run("check", *flags).status == status


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing"], "missing: no such file or folder"),
        ([""], "empty"),
        (["--kube-version", "new"], "'new'"),
        (["--etcd-version", "x"], "'x'"),
        (["--cluster", "none.toml"], "none.toml"),
        (["--select", "KH999"], "KH999"),
        (["--select", ""], "no rule"),
        (["--jobs", "0"], "--jobs"),
        (["--format", "xml"], "xml"),
        (["-"], "--stdin-filename"),
        (["--write-baseline", "a", "--fix"], "does not go with"),
        (["--write-baseline", ""], "empty"),
    ],
)
def test_bad_usage_is_one_line(repo, arguments, cause):
    assert cause in repo.refusal("check", *arguments)


def test_json_keys(repo):
    repo.write("pkg/a.go", go(GO_PODS))
    report = repo.run("check", "--format", "json", "--kube-version", ">=1.24").json
    [finding] = report["findings"]
    assert report.items() >= {"schema": 1, "files_checked": 1, "skipped": []}.items()
    expected = {
        "code": "KH101",
        "name": "list-hits-etcd",
        "severity": "error",
        "path": "pkg/a.go",
        "line": 11,
        "column": 23,
    }
    assert finding.items() >= expected.items()
    assert finding.keys() >= {"message", "advice", "recipe", "via"}
    assert finding["cost"].items() >= {"kube_version": "1.30", "served_by": "etcd", "limit_honoured": None}.items()


def test_standard_input_replaces_the_file_on_disk(repo):
    repo.write("a.py", python(ALL_PODS))
    result = repo.run(
        "check", "-", "--stdin-filename", "a.py", stdin=python("pass", "api.list_secret_for_all_namespaces()")
    )
    assert "a.py:7:9" in result.out
    assert "list_secret" in result.out
    assert repo.run("check", "-", "--stdin-filename", "new/b.go", stdin=go(GO_PODS)).status == 1


def test_fix_reports_what_is_left_and_settles(repo):
    path = repo.write("a.py", INTEGER)
    assert "1 fixed" in repo.run("check", "--fix").out
    assert "fixed" not in repo.run("check", "--fix").out
    assert path.read_text() == QUOTED


def test_diff_changes_nothing(repo):
    path = repo.write("a.py", INTEGER)
    result = repo.run("check", "--diff", "--fix")
    assert (result.status, path.read_text()) == (1, INTEGER)
    assert '+    api.list_node(resource_version="0")\n' in result.out


def test_unsafe_fixes_need_both_flags_and_spare_suppressed_calls(repo):
    call = 'api.list_pod_for_all_namespaces(field_selector="spec.nodeName=a")'
    before = python(f"for pod in {call}.items: print(pod)  # noqa: KH103", f"for pod in {call}.items: print(pod.spec)")
    path = repo.write("a.py", before)
    for flag in ("--fix", "--unsafe-fixes"):
        repo.run("check", flag)
        assert path.read_text() == before
    repo.run("check", "--fix", "--unsafe-fixes")
    assert path.read_text() == before.replace('").items: print(pod.', '", resource_version="0").items: print(pod.')


def test_fixing_standard_input_prints_the_file(repo):
    assert repo.run("check", "--fix", "-", "--stdin-filename", "a.py", stdin=INTEGER).out == QUOTED
    assert not (repo.root / "a.py").exists()


def test_a_file_that_cannot_be_fixed_makes_the_run_untrusted(repo):
    repo.write("a.py", INTEGER).chmod(0o444)
    other = repo.write("b.py", INTEGER)
    result = repo.run("check", "--fix")
    assert (result.status, other.read_text()) == (2, QUOTED)
    assert "a.py: is read-only" in result.err
