import json
import shutil

import pytest

from tests.samples import ALL_PODS, GO_MOD, GO_PODS, SAVINGS, go, go_informer, python

KNOWN = ("--baseline", "known.json")


@pytest.fixture
def baseline(repo):
    repo.write("a.py", python(ALL_PODS))
    repo.write("un café/b.go", go(GO_PODS))
    assert repo.run("check", "--write-baseline", "known.json")[:2] == (0, "Wrote 2 findings to known.json.\n")
    return repo.root / "known.json"


def test_the_format(baseline):
    document = json.loads(baseline.read_bytes())
    assert document["schema"] == 1
    assert document["known"][0] == {"path": "a.py", "code": "KH104", "function": "report", "call": ALL_PODS, "count": 1}


def test_it_survives_moved_lines_reformatting_and_other_estimates(repo, baseline):
    repo.write("a.py", "\n\n" + python("x = 1", "pods = api.list_pod_for_all_namespaces(  # all", ")"))
    repo.write("un café/b.go", go("cs.CoreV1().", 'Pods("").List(', "ctx, // why", "metav1.ListOptions{},", ")"))
    result = repo.run("check", *KNOWN, "--cluster", "medium")
    assert result.status == 0
    assert "2 in the baseline" in result.out


def test_new_findings_get_through_even_when_they_look_the_same(repo, baseline):
    repo.write("a.py", python("api.list_node()", ALL_PODS, ALL_PODS))
    repo.write("new.py", python(ALL_PODS))
    assert repo.found(*KNOWN) == ["a.py:6 KH104", "a.py:8 KH104", "new.py:6 KH104"]


def test_it_holds_from_settings_in_a_moved_checkout_and_a_subfolder(repo, baseline, monkeypatch):
    repo.write("kubeheft.toml", 'baseline = "known.json"\n')
    monkeypatch.chdir(shutil.copytree(repo.root, repo.root.with_name("elsewhere")) / "un café")
    assert repo.found() == repo.found("..") == []


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_however_saved(repo, baseline, save):
    baseline.write_bytes(save(baseline.read_bytes().decode()))
    assert repo.found(*KNOWN) == []


def test_rewriting_drops_what_is_mended_and_keeps_what_was_not_checked(repo, baseline):
    repo.write("a.py", python("pass"))
    repo.run("check", "a.py", "--write-baseline", "known.json")
    assert [entry["path"] for entry in json.loads(baseline.read_bytes())["known"]] == ["un café/b.go"]


def test_a_once_per_module_finding_is_known_on_any_informer(repo):
    repo.write("go.mod", GO_MOD)
    repo.write("pods.go", go_informer("Pods"))
    repo.write("nodes.go", go_informer("Nodes"))
    repo.run("check", "--write-baseline", "known.json")
    assert repo.found("nodes.go", "--select", "KH301") == ["nodes.go:10 KH301"]
    assert repo.found("nodes.go", "--select", "KH301", *KNOWN) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [("<<<<<<< ours", "not a kubeheft baseline"), ('{"schema": 2}', "schema 2"), ('{"schema": 1}', "known")],
)
def test_another_file_is_neither_read_nor_overwritten(repo, baseline, text, cause):
    baseline.write_text(text)
    assert cause in repo.refusal("check", *KNOWN)
    assert "remove it first" in repo.refusal("check", "--write-baseline", "known.json")
    assert baseline.read_text() == text


def test_missing_places(repo, baseline):
    assert "none.json: no such file" in repo.refusal("check", "--baseline", "none.json")
    assert "cannot be written" in repo.refusal("check", "--write-baseline", "no/folder.json")
