"""A project's own settings and comments hide nothing from an audit in silence."""

import pytest

from tests.logs import PYTHON_AGENT, lines, request
from tests.samples import ALL_PODS, python

SELECTED = "/api/v1/namespaces/shop/pods?labelSelector=owner%3Dbilling"


def audit(repo, *arguments, uri="/api/v1/pods"):
    repo.write("audit.log", lines(request(uri, agent=PYTHON_AGENT)))
    return repo.run("audit", "audit.log", "--format", "json", "--kube-version", "1.30", *arguments)


@pytest.mark.parametrize("settings", ['ignore = ["KH1"]', "nodes = 3", '[thresholds]\nwarning = "1 TB"'])
def test_settings_that_hide_a_finding_are_named(repo, settings):
    repo.write("kubeheft.toml", settings)
    result = audit(repo)
    assert "kubeheft.toml hides or lowers 1 finding, such as error KH101 on group 1" in result.err
    assert [(each["group"], each["by"]["path"]) for each in result.json["hidden"]] == [(0, "kubeheft.toml")]
    isolated = audit(repo, "--isolated")
    assert (isolated.json["groups"][0]["finding"]["severity"], isolated.err) == ("error", "")


def test_settings_that_hide_nothing_are_not(repo):
    repo.write("kubeheft.toml", 'ignore = ["KH4"]')
    assert audit(repo).err == ""


def test_a_comment_on_a_fault_that_only_the_code_shows(repo):
    call = "api.list_namespaced_pod('shop', label_selector='owner=billing', limit=500)"
    repo.write("a.py", python(f"for pod in {call}.items:  # kubeheft: ignore[KH1] fine", "    print(pod)"))
    result = audit(repo, "--source", ".", uri=f"{SELECTED}&limit=500")
    assert "a.py:6 hides or lowers 1 finding" in result.err


def test_excluded_source_is_named(repo):
    repo.write("a.py", python(ALL_PODS))
    repo.write("b.py")
    repo.write("kubeheft.toml", 'exclude = ["a.py"]')
    result = audit(repo, "--source", ".")
    assert "`exclude` in kubeheft.toml leaves out 1 file: a.py" in result.err
    assert [each["path"] for each in result.json["hidden"]] == ["a.py"]


def test_a_source_folder_with_none_of_the_code_is_refused(repo):
    repo.write("a.py", python(ALL_PODS))
    repo.write("docs/a.txt")
    assert audit(repo, "--source", "docs").status == 2
