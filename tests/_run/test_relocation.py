"""A finding is reported at the line that causes it, when only that file is checked."""

import pytest

from tests.pull_requests import CALLS, COSTLIER, PYTHON_INVENTORY, edit, start
from tests.samples import ALL_PODS, daemon_set, python


def caller(argument, comment=""):
    return f"from inventory import list_pods\n\n\ndef work():\n    print(list_pods({argument})){comment}\n"


@pytest.fixture
def helper(repo):
    repo.write("inventory.py", PYTHON_INVENTORY)


@pytest.mark.parametrize("request_", COSTLIER, ids=str)
def test_it_stands_at_the_cause_and_a_comment_there_holds_in_every_run(repo, request_):
    start(repo, request_.language)
    request_.apply(repo)
    call = CALLS[request_.language]
    [finding] = repo.findings(request_.path, "--select", "KH202")
    assert (finding["path"], finding["line"], finding["fix"]) == (request_.path, request_.line, None)
    assert finding["message"].endswith(f"This line causes that at {call}")
    assert repo.found(request_.path, call.partition(":")[0], "--select", "KH202") == [f"{call} KH202"]

    lines = (repo.root / request_.path).read_text().split("\n")
    lines[request_.line - 1] += f"  {'//' if request_.path.endswith('.go') else '#'} kubeheft: ignore[KH202] needed"
    repo.write(request_.path, "\n".join(lines))
    for paths in ([request_.path], []):
        report = repo.run("check", *paths, "--select", "KH202", "--format", "json").json
        assert (report["findings"], report["suppressed"], report["suppression_notes"]) == ([], 1, [])


def test_a_comment_at_the_call_holds_for_its_causes(repo, helper):
    repo.write("a.py", caller(""))
    assert repo.found("a.py") == ["a.py:5 KH104"]
    edit(repo, "inventory.py", ".items", ".items  # kubeheft: ignore[KH104] needed")
    assert repo.found("a.py") == []


def test_a_caller_that_is_not_at_fault_is_left_alone(repo, helper):
    repo.write("a.py", caller(""))
    repo.write("b.py", caller('"app=web"'))
    assert (repo.found("a.py"), repo.found("b.py")) == (["a.py:5 KH104"], [])


def test_so_is_the_caller_of_a_helper_that_is_at_fault_by_itself(repo):
    repo.write("helper.py", python(ALL_PODS))
    repo.write("a.py", "from helper import report\n\nreport()\n")
    assert repo.found("a.py") == []


def test_and_one_that_does_not_poll(repo):
    start(repo, "python")
    edit(repo, "settings.py", "300", "5")
    repo.write("once.py", caller('"app=web"'))
    assert (repo.found("once.py"), repo.found("report.py", "--select", "KH202")) == ([], ["report.py:5 KH202"])


def test_a_comment_excuses_one_caller_of_several(repo, helper):
    excused = caller("", "  # kubeheft: ignore[KH104] needed")
    repo.write("a.py", excused)
    repo.write("b.py", caller(""))
    assert (repo.found("a.py"), repo.found("b.py"), repo.found()) == ([], ["b.py:5 KH104"], ["inventory.py:6 KH104"])
    repo.write("b.py", excused)
    assert repo.found() == []


def test_a_constant_that_is_emptied(repo, helper):
    repo.write("names.py", 'WEB = ""\n')
    repo.write("a.py", "from names import WEB\n" + caller("WEB"))
    assert repo.found("names.py") == ["names.py:1 KH104"]


def test_a_folder_is_checked_alone_and_its_comments_are_not_called_unused(repo, helper):
    repo.write("jobs/a.py", caller(""))
    assert repo.found("jobs") == []
    repo.write("jobs/a.py", caller("", "  # kubeheft: ignore[KH104] needed"))
    assert repo.run("check", "jobs", "--fail-on", "note").status == 0


def test_a_broken_file_spoils_only_the_runs_that_need_it(repo, helper):
    repo.write("a.py", caller('"app=web"'))
    repo.write("other.py", python(ALL_PODS, "<<<<<<< ours"))
    assert repo.run("check", "a.py").status == 0
    edit(repo, "inventory.py", "    api =", "<<<<<<< ours\n    api =")
    result = repo.run("check", "a.py")
    assert (result.status, "inventory.py: not checked" in result.err, "other.py" in result.err) == (2, True, False)


def test_the_values_of_a_chart(repo):
    start(repo, "go")
    (repo.root / "deploy/app.yaml").unlink()
    repo.write("chart/Chart.yaml", "name: app\n")
    repo.write("chart/templates/app.yaml", daemon_set("app", kind="{{ .Values.kind }}"))
    repo.write("chart/values.yaml", "kind: DaemonSet\n")
    assert repo.found("chart/values.yaml", "--select", "KH202") == ["chart/values.yaml:1 KH202"]


def test_a_manifest_that_runs_no_program_checks_nothing(repo):
    start(repo, "go")
    edit(repo, "report.go", '"app=web"', '""')
    repo.write("other.yaml", "kind: ConfigMap\n")
    assert repo.run("check", "other.yaml")[:2] == (0, "")
    assert repo.run("check", "deploy/app.yaml").status == 0
