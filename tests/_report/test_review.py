import re
from urllib.parse import unquote

from tests.samples import ALL_PODS, STORAGE_CLASSES, python


def test_github_annotations_put_the_worst_first(repo):
    repo.write("a.py", python(STORAGE_CLASSES, ALL_PODS))
    repo.write("b.py", python("api.list_node("))
    error, notice, skipped = repo.run("check", "--format", "github").out.splitlines()
    assert error.startswith(
        "::error file=a.py,line=7,endLine=7,col=9,endColumn=36,title=kubeheft KH104 unbounded-list::"
    )
    assert notice.startswith("::notice file=a.py,line=6,")
    assert skipped.startswith("::error file=b.py,title=kubeheft::Not checked: ")


def test_checked_text_cannot_forge_a_github_command(repo, odd_text):
    [line] = repo.run("check", "--format", "github").out.splitlines()
    properties = dict(pair.split("=", 1) for pair in re.match(r"::error (.*?)::", line)[1].split(","))
    assert list(properties) == ["file", "line", "endLine", "col", "endColumn", "title"]
    assert unquote(properties["file"]).startswith("a,b: 100% [x](y)")
    assert line.isprintable()


def test_gitlab_fingerprints_are_distinct_and_survive_moves(repo):
    reports = []
    for padding in ("", "\n\n"):
        repo.write("a.py", padding + python(ALL_PODS, ALL_PODS))
        reports.append(repo.run("check", "--format", "gitlab").json)
    before, after = ([issue["fingerprint"] for issue in report] for report in reports)
    assert before == after
    assert len(set(before)) == 2
    expected = {"check_name": "KH104", "severity": "critical", "location": {"path": "a.py", "lines": {"begin": 6}}}
    assert reports[0][0].items() >= expected.items()
    assert reports[0][0]["description"].startswith("KH104 unbounded-list: ")
