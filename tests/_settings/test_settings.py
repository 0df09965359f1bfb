import time

import pytest

from tests.samples import ALL_PODS, GO_MOD, SAVINGS, go_informer, python


@pytest.fixture(autouse=True)
def two_files(repo):
    repo.write("a.py", python(ALL_PODS))
    repo.write("sub/b.py", python(ALL_PODS))


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
@pytest.mark.parametrize("name", ["kubeheft.toml", ".kubeheft.toml", "pyproject.toml"])
def test_each_file_however_saved(repo, name, save):
    header = "[tool.kubeheft]\n" if name == "pyproject.toml" else ""
    repo.write(name, save(f'{header}# café\n\texclude\t= ["sub"]\n'))
    assert repo.found() == ["a.py:6 KH104"]


def test_the_nearest_file_wins_and_flags_win_over_it(repo):
    repo.write("kubeheft.toml", 'ignore = ["KH101", "KH104"]\n')
    repo.write("sub/kubeheft.toml", 'kube-version = "1.31"\n')
    assert repo.found() == repo.found("sub/b.py") == ["sub/b.py:6 KH104"]
    assert repo.found("--select", "KH101", "--kube-version", "1.30") == ["a.py:6 KH101", "sub/b.py:6 KH101"]


def test_a_pyproject_with_no_table_is_passed_over_even_if_broken(repo):
    repo.write("kubeheft.toml", 'ignore = ["KH1"]\n')
    repo.write("sub/pyproject.toml", "[project\n")
    assert repo.found() == []


@pytest.mark.parametrize("glob", ["sub", "sub/", "./sub", "/sub/*.py", "b.py", "**/b.py"])
def test_excludes_hold_for_named_files_and_from_any_folder(repo, monkeypatch, glob):
    repo.write("kubeheft.toml", f'exclude = ["{glob}"]\n')
    assert repo.found() == repo.found("a.py", "sub/b.py") == ["a.py:6 KH104"]
    monkeypatch.chdir("sub")
    assert "excluded" in repo.run("check", "b.py").err


def test_settings_inside_an_excluded_folder_are_not_read(repo):
    repo.write("kubeheft.toml", 'exclude = ["sub"]\n')
    repo.write("sub/kubeheft.toml", "nonsense")
    assert repo.found() == ["a.py:6 KH104"]


def test_overrides_apply_in_order(repo):
    repo.write(
        "kubeheft.toml",
        '[[overrides]]\npaths = ["*.py"]\nkube-version = "1.31"\n'
        '[[overrides]]\npaths = ["sub"]\nkube-version = "1.30"\n',
    )
    assert repo.found() == ["a.py:6 KH104", "sub/b.py:6 KH101"]


def test_select_flag_keeps_what_an_override_ignores(repo):
    repo.write("kubeheft.toml", '[[overrides]]\npaths = ["sub"]\nignore = ["KH101"]\n')
    assert repo.found("--select", "KH101") == ["a.py:6 KH101"]


def test_an_override_does_not_double_a_once_per_module_finding(repo):
    repo.write("go.mod", GO_MOD)
    repo.write("pods.go", go_informer("Pods"))
    repo.write("sub/nodes.go", go_informer("Nodes"))
    repo.write("kubeheft.toml", '[[overrides]]\npaths = ["sub"]\nfail-on = "error"\n')
    assert repo.found("--select", "KH301") == ["pods.go:10 KH301"]


def test_thresholds_and_fail_on(repo):
    repo.write("kubeheft.toml", 'fail-on = "error"\n[thresholds]\nerror = "1 TB"\n')
    assert {finding["severity"] for finding in repo.findings()} == {"warning"}
    assert (repo.run("check").status, repo.run("check", "--fail-on", "warning").status) == (0, 1)


def test_a_profile_is_found_from_the_file_that_names_it(repo, monkeypatch):
    repo.write("kubeheft.toml", 'cluster = "my cluster.toml"\n')
    repo.write("my cluster.toml", "nodes = 3\n[resources.pods]\ncount = 10\njson_bytes = 1000\n")
    monkeypatch.chdir("sub")
    assert [finding["severity"] for finding in repo.findings()] == ["note"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('kube_version = "1.30"', "unknown key 'kube_version'; did you mean 'kube-version'?"),
        ("[thresholds]\nwarnings = 1", "did you mean 'warning'?"),
        ('[[overrides]]\npath = ["a"]', "did you mean 'paths'?"),
        ("[[overrides]]\nreplicas = 2", "missing required field `paths`"),
        ('[overrides]\npaths = ["a"]', "[[overrides]]"),
        ('[[overrides]]\npaths = ["none"]\nkube-version = "latest"', "'latest'"),
        ('ignore = ["limit-ignore"]', "did you mean 'limit-ignored'?"),
        ("kube-version = 1.30", 'in quotes, such as "1.30"'),
        ('select = "KH101"', "select must be a list of strings"),
        ("replicas = 0", '"per-node"'),
        ('cluster = "huge"', "'huge'"),
        ('thresholds = {warning = "lots"}', "'lots'"),
        ('thresholds = {warning = "2GB", error = "1GB"}', "above"),
        ("[tool.kubeheft]", "no [tool.kubeheft] header"),
        ("select = [", "not valid TOML"),
    ],
)
def test_a_mistake_names_the_file_and_the_cause(repo, text, message):
    repo.write("kubeheft.toml", text)
    error = repo.refusal("check")
    assert error.startswith("error: kubeheft.toml: ")
    assert message in error


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ('cluster = "Small"', 'cluster = "small"'),
        ('cluster = "small"\nfail-on = "Note"', 'cluster = "small"\nfail-on = "note"'),
        ('replicas = "40"', "replicas = 40"),
        ('[[overrides]]\npaths = ["*.py"]\nreplicas = "Per-Node"', 'replicas = "per-node"'),
    ],
)
def test_a_value_whose_meaning_is_plain(repo, written, meant):
    repo.write("a.py", python(ALL_PODS))
    results = []
    for text in ("", written, meant):
        repo.write("kubeheft.toml", text)
        results.append(repo.run("check"))
    assert results[0] != results[1] == results[2]


def test_a_size_in_a_profile(repo):
    repo.write("prod.toml", 'nodes = "10"\n[resources.pods]\ncount = "1000"\njson_bytes = "18 kB"\n')
    [cost] = repo.run("estimate", "/api/v1/pods", "--cluster", "prod.toml", "--format", "json").json["estimates"]
    assert cost["returned_bytes"] == pytest.approx(18_000_000, rel=0.01)


@pytest.mark.parametrize(
    ("text", "cause"),
    [('baseline = "a\\u0000b"', "kubeheft.toml: baseline must be"), ('kube-version = ">=1.33,<1.30"', "empty range")],
)
def test_the_true_cause_is_named(repo, text, cause):
    repo.write("a.py", python(ALL_PODS))
    repo.write("kubeheft.toml", text)
    assert cause in repo.refusal("check")


@pytest.mark.parametrize("name", ["kubeheft.toml", "cluster.toml"])
def test_a_key_of_endless_parts_is_refused(repo, name):
    repo.write("kubeheft.toml", 'cluster = "cluster.toml"')
    repo.write(name, "a." * 5000 + "a = 1")
    assert "line 1 has more than 2,000 dots" in repo.refusal("check")


@pytest.mark.parametrize("text", ["\n" * 100_000, "[" + " " * 5000], ids=["lines", "spaces"])
def test_white_space_in_a_pyproject_takes_no_time(repo, text):
    repo.write("pyproject.toml", text)
    start = time.process_time()
    assert repo.run("check").status == 1
    assert time.process_time() - start < 5
