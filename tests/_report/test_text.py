import pytest

from kubeheft._facts import Place
from kubeheft._report.frame import frame
from kubeheft._report.terminal import Terminal
from tests.samples import ALL_PODS, STORAGE_CLASSES, python


def framed(lines, line, column, first=None, last=None):
    place = Place("a.go", line, column, column + 4, first or line, last or line, 0, 0)
    return frame(place, lines, "label", "error", Terminal())


def test_a_frame_shows_the_call_with_its_indent_removed():
    assert framed(["", "\t\tcs.Pods().", "\t\t\tList(ctx,", "\t\t)"], 3, 4, first=2, last=4) == [
        " --> a.go:3:4",
        "  |",
        "2 | cs.Pods().",
        "3 |     List(ctx,",
        "  |     ^^^^ label",
        "4 | )",
        "  |",
    ]


def test_carets_allow_for_wide_characters():
    assert framed(['"日本".List()'], 1, 6)[3] == "  | " + " " * 7 + "^^^^ label"


def test_a_very_long_line_is_cut_around_the_call():
    source, marker = framed(["x" * 5000 + ".List(" + "y" * 5000], 1, 5002)[2:4]
    assert len(source) == Terminal().width
    assert source.index("List") == marker.index("^^^^")


def test_a_file_that_shrank_gives_only_the_place():
    assert framed([], 3, 1) == [" --> a.go:3:1"]


def test_errors_get_a_frame_notes_a_line_and_the_summary_its_assumptions(repo):
    repo.write("a.py", python(ALL_PODS, STORAGE_CLASSES))
    note, error, summary = repo.run("check").out.split("\n\n")
    assert note.startswith("a.py:7:27: note[KH101] ")
    assert "\n" not in note
    for part in ("error[KH104]: ", " --> a.py:6:9\n", f"6 | {ALL_PODS}\n", "returns 2.0 GB", "= help: ", "= code: "):
        assert part in error
    for part in (
        "Found 1 error, 1 note in 1 file.",
        "large preset",
        "1.32-1.38",
        "`--kube-version 1.38` would drop 1 ",
    ):
        assert part in summary
    assert len(repo.findings("--kube-version", "1.38")) == 1


def test_via_is_a_chain(repo):
    repo.write("a.py", python("for name in api.list_namespace().items:", "    helper(api)"))
    repo.write("a.py", repo.root.joinpath("a.py").read_text() + f"\ndef helper(api):\n    {ALL_PODS}\n")
    text = repo.run("check", "--select", "KH201").out
    assert "= via: a.py:" in text
    assert "-> a.py:7: " in text


@pytest.mark.parametrize("arguments", [["check"], ["check", "--format", "concise"], ["cost"]])
def test_checked_text_cannot_drive_the_terminal(repo, odd_text, arguments):
    text = repo.run(*arguments).out
    assert "\\x1b[2J\\n::error" in text
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("form", ["text", "concise", "json", "sarif", "github", "gitlab"])
def test_no_format_passes_on_a_command_to_a_ci_runner(repo, form):
    repo.write("##[error]a.py", python(f'print("##[error]", {ALL_PODS}.items)'))
    shown = repo.run("check", "--format", form).out
    assert "a.py" in shown
    assert "##[" not in shown
