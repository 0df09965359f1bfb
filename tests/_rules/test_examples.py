import ast
import subprocess

import pytest
from msgspec.structs import replace

from kubeheft._facts import Informer
from kubeheft._findings import rank
from kubeheft._load.rates import rate_of
from kubeheft._project.workspace import Workspace
from kubeheft._rules import RULES, Context
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.suggestions.savings import replica_cost
from kubeheft._run.survey import survey
from kubeheft._server import load_target
from kubeheft._settings.resolver import Flags

GO_MOD = "module example.org/app\n\ngo 1.24\n\nrequire k8s.io/client-go v0.34.1\n"
EXAMPLES = [pytest.param(rule, each, id=f"{rule.code}-{each.language}") for rule in RULES for each in rule.examples]
# Their faults are a wrong request, a pace, connections or a rollout, which one sending's price does not show.
NOT_BY_LOAD = {"KH106", "KH107", "KH203", "KH305", "KH401", "KH402", "KH403", "KH404", "KH501", "KH502"}
# A write behind a test for change is still priced, as the test may pass. tests/cluster counts what these send.
NOT_BY_LOAD |= {"KH601", "KH602"}


@pytest.fixture
def findings(repo):
    def run(example, side, select=None, kube=None, go_mod=GO_MOD):
        repo.write("go.mod", go_mod)
        repo.write("app.go" if example.language == "go" else "app.py", getattr(example, side))
        repo.write("app.yaml", example.good_manifest if side == "good" else example.manifest)
        given = {
            "--select": select,
            "--kube-version": kube or example.kube_version,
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


def load(repo, kube):
    """What all the calls of the project hold, move and read from etcd, and how many requests they send, in an hour."""
    facts = survey(Workspace(), [repo.root], Flags(cache=False), None).facts
    sent = [fact for fact in facts if isinstance(fact, Informer) or getattr(fact, "source", "") == "live"]
    priced = PricedFacts(sent, Context(load_target(kube)))
    figures = []
    for fact in sent:
        if fact.options.resource_version.values and getattr(fact, "verb", "") == "watch":
            fact = replace(fact, repeats=())  # it resumes, so opening it again moves nothing
        at_once, *repeated = replica_cost(priced.price(fact))
        rate = rate_of(fact.repeats, priced.target)
        minutes = 60 if rate.a_minute else 1
        figures.append((at_once, *(minutes * each for each in (*repeated, rate.most.expected or 1))))
    return [sum(each[column] for each in figures) for column in range(4)]


@pytest.mark.parametrize(("rule", "example"), EXAMPLES)
def test_the_first_suggestion_lowers_the_load_and_leads_to_nothing_as_severe(repo, findings, rule, example):
    def verdicts(side, kube):
        # Any informer of an older client-go gets KH301, whatever was fixed.
        go_mod = GO_MOD if rule.code == "KH301" else GO_MOD.replace("v0.34", "v0.35")
        found = findings(example, side, f"KH,{rule.code}", kube, go_mod)
        return {each["code"]: rank(each["severity"]) for each in found}, load(repo, kube)

    fired = False
    for kube in ("1.30", "1.33", "1.38"):
        before, heavy = verdicts("bad", kube)
        if (severity := before.pop(rule.code, None)) is not None:
            fired, (after, light) = True, verdicts("good", kube)
            assert [code for code, grade in after.items() if grade >= severity and code not in before] == []
            assert rule.code in NOT_BY_LOAD or any(new < old for new, old in zip(light, heavy, strict=True))
    assert fired
