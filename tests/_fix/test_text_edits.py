"""The edits that JSON and SARIF give, against what `--fix` does."""

import codecs
import re
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import astuple

from kubeheft._fix import edits_of
from kubeheft._fix.text_edits import edit_between
from kubeheft._rules import RULES
from tests.samples import go, must, python

WIDE = "é😀\u2028\x0c"  # two bytes, two UTF-16 units, and two that only str.splitlines takes for line ends
SOURCES = {
    **{
        f"{rule.code}.{example.language[:2]}": example.bad
        for rule in RULES
        for example in rule.examples
        if rule.code in ("KH101", "KH102", "KH103") or (rule.code, example.language) == ("KH106", "python")
    },
    "wide.py": python(f'print("{WIDE}", api.list_pod_for_all_namespaces(label_selector="a").items[0].spec)'),
    "first_line.py": "from kubernetes import client; client.CoreV1Api().list_node(resource_version=0)  # é\n",
    "realigned.go": go(
        'pods, _ := cs.CoreV1().Pods("").List(ctx, metav1.ListOptions{',
        f'\tLabelSelector: "a", // {WIDE}',
        "})",
        "println(pods.Items[0].Spec.NodeName)",
    ),
}
SAVINGS = {"plain": (b"", "\n"), "bom and crlf": (codecs.BOM_UTF8, "\r\n")}
KEYS = ("line", "column", "end_line", "end_column", "text")


def applied(text, line, column, end_line, end_column, new):
    starts = [0, *(found.end() for found in re.finditer(r"\r\n|\r|\n", text))]
    start, end = starts[line - 1] + column - 1, starts[end_line - 1] + end_column - 1
    assert "\r\n" not in (text[start - 1 : start + 1], text[end - 1 : end + 1])
    return text[:start] + new + text[end:]


@given(st.text("a\r\n😀"), st.text("a\r\n😀"))
def test_the_edit_between_two_texts_makes_one_the_other(before, after):
    assert applied(before, *astuple(edit_between(before, after))) == after


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", SOURCES)
def test_the_edits_of_a_finding_give_what_fix_gives(repo, name, saving):
    bom, newline = SAVINGS[saving]
    text = SOURCES[name].replace("\n", newline)
    path = repo.write(name, bom + text.encode())
    [fix] = [finding["fix"] for finding in repo.findings() if finding["fix"]]
    [edit] = fix["edits"]
    repo.run("check", "--fix", *([] if fix["safe"] else ["--unsafe-fixes"]))
    assert edit["path"] == name
    assert path.read_bytes() == bom + applied(text, *map(edit.get, KEYS)).encode() != bom + text.encode()


def test_edits_are_placed_in_unsaved_text(repo):
    repo.write("a.py", "# saved\n")
    unsaved = python("api.list_node(resource_version=0)")
    result = repo.run("check", "-", "--stdin-filename=a.py", "--format=json", "--select=KH106", stdin=unsaved)
    [edit] = result.json["findings"][0]["fix"]["edits"]
    assert [edit[key] for key in KEYS] == [6, 36, 6, 37, '"0"']


def test_columns_count_the_characters_of_a_declared_encoding(marked_findings):
    source, [finding] = marked_findings("a.py", "# coding: latin-1\né = «f()»\n", "add-version")
    assert list(map(astuple, edits_of([finding.fix], source.encode("latin-1")))) == [
        (2, 7, 2, 7, 'resource_version="0"')
    ]


def test_a_fix_that_cannot_be_placed_has_no_edits(marked_findings):
    source, [finding] = marked_findings("a.py", "«f(**options)»\n", "add-version")
    assert edits_of([finding.fix], source.encode()) == []


def test_sarif_gives_the_same_edits(repo):
    repo.write("a.go", SOURCES["realigned.go"])
    [edit] = repo.findings()[0]["fix"]["edits"]
    [fix] = repo.run("check", "--format", "sarif").json["runs"][0]["results"][0]["fixes"]
    [change] = fix["artifactChanges"]
    [replacement] = change["replacements"]
    assert [*replacement["deletedRegion"].values(), replacement["insertedContent"]["text"]] == list(map(edit.get, KEYS))
    assert change["artifactLocation"] == {"uri": "a.go"}
    assert "unsafe" in fix["description"]["text"]


def test_findings_and_requests_end_after_the_name_of_the_method(repo):
    repo.write("a.py", SOURCES["wide.py"])
    for each in (*repo.findings(), *repo.run("cost", "--format", "json").json["requests"]):
        line = SOURCES["wide.py"].split("\n")[each["end_line"] - 1]
        assert line[each["column"] - 1 : each["end_column"] - 1] == "list_pod_for_all_namespaces"


@pytest.mark.parametrize(("name", "loads"), [("realigned.go", False), ("wide.py", True)])
def test_libcst_is_loaded_only_for_a_python_fix(repo, name, loads):
    repo.write(name, SOURCES[name])
    repo.write("no_fix.py", python("return api.list_pod_for_all_namespaces()"))
    script = "import sys, kubeheft._cli.group as g; g.run(['check', '--format=json']); print('libcst' in sys.modules)"
    assert must(sys.executable, "-c", script).endswith(f"{loads}\n")
