"""A file that cannot be analysed is named, makes the status 2, and does not keep the others from being checked."""

import pytest

from kubeheft._clients.go import etcd
from tests.programs import GO, PROGRAMS, PYTHON
from tests.samples import ALL_PODS, go, python

BAD = {
    "syntax.go": (GO + "func broken( {\n", "syntax error on line 13"),
    "syntax.py": (PYTHON + "def broken(:\n", "syntax error on line 6"),
    "truncated.go": (GO[:-20], "syntax error"),
    "inside.go": (GO.replace("/*before*/", "if {") + "// filler\n" * 900, "syntax error"),
    "inside.py": (PYTHON + "def other():\n" + "    filler = 1\n" * 900 + "    x = = 1\n", "syntax error on line 907"),
    "no_import.py": ("api.list_node()\ndef other():\n" + "    filler = 1\n" * 900 + "    x = = 1\n", "syntax error"),
    "binary.go": (bytes(range(256)) * 8, "binary"),
    "wide.py": (PYTHON.encode("utf-16"), "UTF-16"),
    "undeclared.py": (PYTHON.replace("before", "é").encode("latin-1"), "line 5 is not in the file's encoding"),
    "chain.go": (GO.replace(".CoreV1()", ".CoreV1()" * 20_000), "nested more than"),
    "chain.py": (PYTHON + "api" + ".call()" * 20_000, "nested more than"),
    "newer_chain.py": ("type A = int\n" + PYTHON + "api" + ".call()" * 20_000, "nested more than"),
    "brackets.go": (GO + "var x = " + "(" * 50_000 + "1" + ")" * 50_000, "nested more than"),
    "brackets.py": (PYTHON + "x = " + "[" * 50_000 + "]" * 50_000, "too many nested"),
    "newer_brackets.py": ("type A = int\n" + PYTHON + "x = " + "[" * 50_000 + "]" * 50_000, "nested"),
}


def outcome(repo, *arguments):
    repo.write("good/a.py", PYTHON)
    result = repo.run("check", "--format", "json", *arguments)
    skipped = {each["path"]: each["reason"] for each in result.json["skipped"]}
    return result.status, skipped, [each["path"] for each in result.json["findings"]]


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named_with_the_cause(repo, name):
    content, cause = BAD[name]
    repo.write(name, content)
    status, skipped, found = outcome(repo)
    assert (status, list(skipped), found) == (2, [name], ["good/a.py"])
    assert cause in skipped[name]


def test_an_80_mb_file_is_not_read(repo):
    with repo.write("huge.py", PYTHON).open("ab") as file:
        file.writelines([b"# filler\n" * 1000] * 9000)
    status, skipped, found = outcome(repo)
    assert (status, list(skipped), found) == (2, ["huge.py"], ["good/a.py"])


def test_a_broken_file_with_no_sign_of_kubernetes_is_passed_over(repo):
    repo.write("old.py", "print 'hello'\n")
    repo.write("draft.go", "package draft\nfunc (\n")
    assert outcome(repo) == (1, {}, ["good/a.py"])


def test_a_fault_of_ours_costs_one_file(repo, monkeypatch):
    repo.write("a.go", GO)
    monkeypatch.setattr(etcd, "find", lambda reader, file: 1 / 0)
    status, skipped, found = outcome(repo)
    assert (status, found) == (2, ["good/a.py"])
    assert "ZeroDivisionError" in skipped["a.go"]


def test_a_fault_in_the_walk_is_reported_for_every_file_that_it_costs(repo, monkeypatch):
    repo.write("a.py", python("api.list_pod_for_all_namespaces()"))
    monkeypatch.setattr("kubeheft._execution.senders.Walk", lambda *_: 1 / 0)
    status, skipped, found = outcome(repo)
    assert (status, sorted(skipped), found) == (2, ["a.py", "good/a.py"], [])


def test_a_selector_may_be_joined_from_a_generator(repo):
    lines = "def terms():", "    yield 'app=web'", "api.list_pod_for_all_namespaces(label_selector=','.join(terms()))"
    repo.write("a.py", python(*lines))
    assert outcome(repo)[1] == {}


CONFLICT = "<<<<<<< ours\n{0}\n=======\n{0}\n>>>>>>> theirs\n"
USES_CONSTANT = {
    "a.py": python("from names import SELECTOR", "api.list_pod_for_all_namespaces(label_selector=SELECTOR)"),
    "a.go": go('cs.CoreV1().Pods("").List(ctx, metav1.ListOptions{LabelSelector: Selector})'),
}


@pytest.mark.parametrize("is_alone", [False, True])
@pytest.mark.parametrize(
    ("checked", "broken", "text"),
    [
        ("a.py", "names.py", CONFLICT.format('SELECTOR = ""')),
        ("a.py", "names.py", 'SELECTOR = ""'.encode("utf-16")),
        ("a.py", "main.py", "from a import report\n" + CONFLICT.format("report()")),
        ("a.go", "names.go", "package app\n" + CONFLICT.format('const Selector = ""')),
        ("a.go", "main.go", "package app\nfunc main() {\n" + CONFLICT.format("Report(nil, nil)") + "}\n"),
    ],
)
def test_a_broken_file_that_the_analysis_needs_is_named(repo, checked, broken, text, is_alone):
    repo.write(checked, USES_CONSTANT[checked])
    repo.write(broken, text)
    result = repo.run("check", checked if is_alone else ".")
    assert result.status == 2
    assert result.err.startswith(f"error: {broken}: not checked: ")


def test_a_broken_file_that_only_shares_a_word_is_passed_over(repo):
    repo.write("a.py", python(ALL_PODS))
    repo.write("old.py", "print 'hello'\nreport()\n")
    assert repo.run("check").status == 1


def test_a_file_too_large_to_parse(repo):
    repo.write("table.py", PYTHON + "x = 1\n" * 1_000_000)
    assert outcome(repo)[:2] == (2, {"table.py": "too large to parse: the limit is 5 MiB"})


def test_a_script_whose_name_is_not_utf_8(repo):
    repo.write("caf\udce9.py", f'{PROGRAMS["a.py"]}\n\nif __name__ == "__main__":\n    pods(None)\n')
    assert [each["code"] for _ in range(2) for each in repo.findings()] == ["KH102", "KH102"]
