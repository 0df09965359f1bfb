from collections import Counter

import pytest

from tests.samples import ALL_PODS, STORAGE_CLASSES, python

OLD = ("--kube-version", "1.30")


@pytest.fixture
def faulty(repo):
    repo.write("a.py", python(f"return {ALL_PODS}"))
    repo.write("b.py", python(f"return {STORAGE_CLASSES}"))
    repo.write("c.py", python("api.list_storage_class(resource_version=0)"))
    return repo


def test_text_counts_by_rule_commonest_first(faulty):
    assert faulty.run("check", "--statistics", *OLD).out.splitlines() == [
        "2  KH101  list-hits-etcd   1 error, 1 note",
        "1  KH106  invalid-request  1 warning (1 fixable)",
        "Found 1 error, 1 warning, 1 note in 3 files.",
    ]


@pytest.mark.parametrize("flags", [[], ["--exit-zero"], ["--min-severity=error", "--fail-on=error"], ["--select=KH2"]])
def test_the_counts_and_the_status_are_those_of_a_plain_check(faulty, flags):
    plain, counted = (faulty.run("check", "--format=json", *OLD, *flags, *more) for more in ([], ["--statistics"]))
    assert counted.status == plain.status
    assert counted.json.keys() ^ plain.json.keys() == {"findings", "statistics"}
    counts = {rule["code"]: rule["count"] for rule in counted.json["statistics"]}
    assert counts == Counter(finding["code"] for finding in plain.json["findings"])


def test_json_keys(faulty):
    severities = {"error": 1, "warning": 0, "note": 1}
    expected = {"code": "KH101", "name": "list-hits-etcd", "count": 2, "severities": severities, "fixable": 0}
    assert faulty.run("check", "--statistics", "--format=json", *OLD).json["statistics"][0] == expected


def test_a_comment_that_fails_the_run_is_counted(repo):
    repo.write("a.py", "# kubeheft: ignore[KH101] unused\n")
    result = repo.run("check", "--statistics", "--fail-on=note")
    assert (result.status, result.out.splitlines()[0]) == (1, "1  -      notes on suppression comments")


@pytest.mark.parametrize("flag", ["--format=sarif", "--diff", "--write-baseline=known.json"])
def test_what_has_no_counts_is_refused(faulty, flag):
    assert "--statistics" in faulty.refusal("check", "--statistics", flag)
