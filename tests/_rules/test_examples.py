import ast
import subprocess

import pytest

from kubeheft._rules import RULES

GO_MOD = "module example.org/app\n\ngo 1.24\n\nrequire k8s.io/client-go v0.34.1\n"
EXAMPLES = [pytest.param(rule, each, id=f"{rule.code}-{each.language}") for rule in RULES for each in rule.examples]


@pytest.fixture
def findings(repo):
    def run(example, side, select=None):
        repo.write("go.mod", GO_MOD)
        repo.write("app.go" if example.language == "go" else "app.py", getattr(example, side))
        repo.write("app.yaml", example.good_manifest if side == "good" else example.manifest)
        given = {
            "--select": select,
            "--kube-version": example.kube_version,
            "--etcd-version": example.etcd_version,
            "--apiserver-memory": example.apiserver_memory,
        }
        return repo.findings("--no-cache", *(f"{flag}={value}" for flag, value in given.items() if value))

    return run


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_an_example_is_well_formed(rule, example):
    for source in (example.bad, example.good):
        if example.language == "go":
            assert subprocess.run(["gofmt"], input=source, capture_output=True, text=True).stdout == source
        else:
            assert ast.parse(source).body


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_the_bad_example_fires_and_the_good_one_does_not(findings, rule, example):
    assert [each["code"] for each in findings(example, "bad", select=rule.code)] == [rule.code]
    assert findings(example, "good", select=rule.code) == []


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_the_good_example_fails_no_run(findings, rule, example):
    failing = [each for each in findings(example, "good") if each["severity"] != "note" and each["code"] != "KH301"]
    assert [each["message"] for each in failing] == []
