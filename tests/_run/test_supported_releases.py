"""What a run says when no version is given."""

import json

import pytest

from tests.samples import ALL_PODS, python

ON_A_NODE = 'api.list_pod_for_all_namespaces(field_selector="spec.nodeName=a")'


def verdicts(repo, *arguments):
    return [f"{each['code']} {each['severity']}" for each in repo.findings(*arguments)]


def test_the_headline_is_that_of_the_supported_releases(repo):
    repo.write("a.py", python(ALL_PODS))
    assert verdicts(repo) == ["KH104 error"]
    assert verdicts(repo, "--kube-version", ">=1.24") == ["KH101 error"]


def test_what_holds_only_on_older_releases_is_a_warning_and_says_so(repo):
    repo.write("a.py", python(ON_A_NODE))
    [finding] = repo.findings()
    assert (finding["code"], finding["severity"], finding["versions"][-1]) == ("KH103", "warning", "1.30")
    assert "1.32" not in finding["message"]
    assert all(words in finding["message"] for words in ("on 1.24-1.30.", "3.4.31 or 3.5.13", "--kube-version"))
    assert "3.5.13" not in repo.findings("--etcd-version", "3.6.0")[0]["message"]
    assert verdicts(repo, "--kube-version", "1.30") == ["KH103 error"]


@pytest.mark.parametrize(
    ("constraint", "found"),
    [
        (">=1.31.0-0", []),
        ("~1.33.0 || ^1.34.0", []),
        (">= 1.31.0 < 1.36.0", []),
        (">=1.25.0-0", ["KH103 warning"]),
        ("<1.31.0", ["KH103 error"]),
        ("any", ["KH103 warning"]),
    ],
)
def test_a_charts_kube_version_narrows_the_default(repo, constraint, found):
    repo.write("a.py", python(ON_A_NODE))
    repo.write("chart/Chart.yaml", f'apiVersion: v2\nname: app\nversion: 1.0.0\nkubeVersion: "{constraint}"\n')
    assert verdicts(repo) == found
    assert verdicts(repo, "--kube-version", "1.30") == ["KH103 error"]


def test_a_comment_or_setting_hides_only_the_code_that_it_names(repo):
    repo.write("a.py", python(f"{ALL_PODS}  # kubeheft: ignore[KH101] a backup"))
    assert verdicts(repo) == verdicts(repo, "--ignore", "KH101") == ["KH104 error"]
    assert verdicts(repo, "--kube-version", "1.30") == []


def test_a_baseline_with_the_code_of_older_releases_holds(repo):
    repo.write("a.py", python(ALL_PODS))
    known = {"path": "a.py", "code": "KH101", "function": "report", "call": ALL_PODS, "count": 1}
    repo.write("known.json", json.dumps({"schema": 1, "known": [known]}))
    report = repo.run("check", "--format", "json", "--baseline", "known.json").json
    assert (report["findings"], report["baselined"]) == ([], 1)


@pytest.mark.parametrize("command", [["check"], ["cost"], ["estimate", "/api/v1/pods"]])
def test_a_release_newer_than_the_table_is_named(repo, command):
    repo.write("a.py", python(ALL_PODS))
    assert "prices 1.40 as 1.38" in repo.run(*command, "--kube-version", "1.40").err
    assert "prices" not in repo.run(*command, "--kube-version", "1.38").err
