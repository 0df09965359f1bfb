from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kubeheft._project.workspace import Workspace
from kubeheft._run.sources import Sources
from kubeheft._run.suppressions import parse
from tests.samples import ALL_PODS, GO_MOD, GO_PODS, go, go_informer, python

IGNORE = "kubeheft: ignore[KH104] runs once a day"


def sources_of(path, text):
    return Sources(Workspace().with_unsaved({Path(path): text.encode()}))


def outcome(repo, name, text, *flags):
    repo.write(name, text)
    report = repo.run("check", "--format", "json", *flags).json
    assert report["skipped"] == []
    return [each["line"] for each in report["findings"]], [each["message"] for each in report["suppression_notes"]]


@pytest.mark.parametrize(
    "text",
    [
        python(f"{ALL_PODS}  # {IGNORE}"),
        python(f"# {IGNORE}", ALL_PODS),
        python(f"# {IGNORE}", "# and the reason goes on", ALL_PODS),
        python(f"if api:  # {IGNORE}", f"    {ALL_PODS}"),
        python("api.list_pod_for_all_namespaces(", "    timeout_seconds=5,", f")  # {IGNORE}"),
        python(f"{ALL_PODS}  # type: ignore # {IGNORE}"),
        python(f"{ALL_PODS}  #kubeheft:ignore[unbounded-list] why"),
        python(f"{ALL_PODS}  # noqa: E501, KH104"),
        python(ALL_PODS) + "# kubeheft: ignore-file[KH104] a one-off script",
        python(f"# {IGNORE}", ALL_PODS).replace("\n", "\r\n"),
    ],
)
def test_python_forms(repo, text):
    assert outcome(repo, "a.py", text) == ([], [])
    assert outcome(repo, "a.py", text.replace("kubeheft:", "other:").replace("noqa", "other"))[0]


@pytest.mark.parametrize(
    "comment", [f"//{IGNORE}", f"// {IGNORE}", f"/* {IGNORE} */", f"//nolint:errcheck // {IGNORE}"]
)
def test_go_forms(repo, comment):
    assert outcome(repo, "a.go", go(comment, GO_PODS, f"{GO_PODS} {comment}", "", GO_PODS)) == ([15], [])


def test_a_trailing_comment_does_not_reach_the_next_call(repo):
    assert outcome(repo, "a.py", python(f"{ALL_PODS}  # {IGNORE}", ALL_PODS)) == ([7], [])


@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("a.py", python(f'print("# {IGNORE}")', ALL_PODS), 7),
        ("a.py", python('"""', f'# {IGNORE}"""', ALL_PODS), 8),
        ("a.py", python(f"{ALL_PODS}  # noqa"), 6),
        ("a.go", go("_ = `", f"// {IGNORE}`", GO_PODS), 13),
        ("a.go", go(f"{GO_PODS} // # noqa: KH104"), 11),
    ],
)
def test_what_is_no_suppression(repo, name, text, line):
    assert outcome(repo, name, text) == ([line], [])


@pytest.mark.parametrize(
    ("comment", "lines", "note"),
    [
        ("ignore[KH104]", [], "gives no reason"),
        ("ignore[KH104, KH102] why", [], "unused suppression: KH102"),
        ("ignore[list-hit-etcd] why", [6], "did you mean 'list-hits-etcd'?"),
        ("ignore KH104", [6], "suppresses nothing"),
        ("ignore[] why", [6], "suppresses nothing"),
    ],
)
def test_faulty_comments_are_reported(repo, comment, lines, note):
    found, [message] = outcome(repo, "a.py", python(f"{ALL_PODS}  # kubeheft: {comment}"))
    assert found == lines
    assert note in message


def test_unused_is_a_note_and_only_for_rules_that_ran(repo):
    assert outcome(repo, "a.py", f"# {IGNORE}\n") == ([], ["unused suppression: KH104 finds nothing here"])
    assert (repo.run("check").status, repo.run("check", "--fail-on", "note").status) == (0, 1)
    assert outcome(repo, "a.py", f"# {IGNORE}\n", "--ignore", "KH104") == ([], [])


def test_an_unused_prefix_is_reported_though_it_covers_an_opt_in_rule(repo):
    assert outcome(repo, "a.py", "# kubeheft: ignore[KH1] why\n") == (
        [],
        ["unused suppression: KH1 finds nothing here"],
    )


def test_a_comment_that_a_one_file_run_needs_is_not_unused(repo):
    repo.write("go.mod", GO_MOD)
    repo.write("pods.go", go_informer("Pods"))
    nodes = go_informer("Nodes").replace("Informer()", "Informer() // kubeheft: ignore[KH301] pinned")
    assert outcome(repo, "nodes.go", nodes, "--select", "KH301") == ([10], [])


def test_a_long_stack_of_comments_all_points_below_it():
    suppressions, _ = parse("/a.go", sources_of("/a.go", f"// {IGNORE}\n" * 20_000))
    assert {suppression.next_line for suppression in suppressions} == {20_001}


PIECES = ["#", "//", "/*", "*/", "kubeheft:", " ignore", "-file", "[", "]", "KH104", ",", " noqa:", "\n", "\r", "\\"]
# Chance seldom spells a whole directive from its pieces.
DIRECTIVES = [
    f"# {IGNORE}",
    f"// {IGNORE}",
    f"/* {IGNORE}",
    "# noqa: KH104",
    "# kubeheft: ignore",
    "//kubeheft:ignore[]",
]
TEXTS = st.lists(st.sampled_from([*PIECES, '"', "'''", "`"]) | st.sampled_from(DIRECTIVES) | st.text(max_size=2))


@pytest.mark.parametrize("name", ["/a.go", "/a.py"])
def test_any_text_parses_to_places_that_exist(name):
    marks = []

    @settings(derandomize=True, database=None, deadline=None, max_examples=200)
    @given(TEXTS)
    def check(pieces):
        sources = sources_of(name, "".join(pieces))
        suppressions, notices = parse(name, sources)
        for each in (*suppressions, *notices):
            marks.append(sources.lines(name)[each.line - 1][each.column - 1])
            assert marks[-1] in "#/"

    check()
    assert len(marks) > 10


def test_a_comment_speaks_of_the_next_line_though_that_starts_with_another(repo):
    repo.write("a.go", go("// kubeheft: ignore[KH104] one-off", f"/* all */ {GO_PODS}", GO_PODS))
    assert repo.found() == ["a.go:13 KH104"]
