"""Holds `kubeheft check` to the marks in fixtures/, which fixtures/README.md explains."""

import json
import re
import shutil
from contextlib import chdir, redirect_stdout
from io import StringIO
from pathlib import Path
from typing import NamedTuple

import pytest

from kubeheft._cli.group import run
from kubeheft._rules import RULES

FIXTURES = Path(__file__).parents[1] / "fixtures"
ANNOTATED = sorted(path for pack in {rule.pack for rule in RULES} for path in FIXTURES.glob(f"{pack}/*/*"))
PAIRS = sorted(case.parent for kind in ("cases", "repairs") for case in FIXTURES.glob(f"{kind}/*/case.json"))
MARK = re.compile(r"\s*(?://|#) (ruleid|todoruleid|expect): (\S+) ?(\w*)$")
GO_ONLY = {"hidden-informer", "etcd-client-own-logger", "write-wakes-its-reconciler", "heartbeat-that-all-hear"}


class Spot(NamedTuple):
    path: str
    line: int
    rule: str


def name_of(fixture):
    return fixture.relative_to(FIXTURES).as_posix()


def sources(fixture):
    """A `.test.yaml` has marks for semgrep alone."""
    paths = [fixture, *sorted(fixture.rglob("*"))]
    return [path for path in paths if path.suffix in (".go", ".py", ".yaml") and ".test" not in path.suffixes]


def flag_sets(fixture, keyword):
    text = "\n".join(source.read_text() for source in sources(fixture))
    return [flags.split() for flags in re.findall(rf"^(?://|#) {keyword}: (.+)$", text, re.MULTILINE)]


def marks(fixture):
    """The marked findings, each with its severity, or "" where any will do."""
    marked = {}
    for source in sources(fixture):
        pending = {}
        for number, line in enumerate(source.read_text().splitlines(), 1):
            if mark := MARK.match(line):
                kind, name, severity = mark.groups()
                rule = name if kind == "expect" else fixture.parent.name
                pending[rule] = severity or pending.get(rule, "")
            elif not line.lstrip().startswith(("//", "#")):
                marked |= {Spot(name_of(source), number, rule): severity for rule, severity in pending.items()}
                pending = {}
    return marked


def check(folder, *flags):
    with chdir(folder), redirect_stdout(StringIO()) as output:
        assert run(["check", ".", "--format=json", "--no-cache", "--exit-zero", *flags]) == 0
    report = json.loads(output.getvalue())
    assert report["files_checked"]
    return report["findings"]


def assert_findings(findings, marked):
    found = [(Spot(f["path"], f["line"], f["name"]), f["severity"]) for f in findings]
    assert sorted((spot, marked.get(spot) and severity) for spot, severity in found) == sorted(marked.items())


@pytest.fixture
def alone(fixture, tmp_path):
    """A module that holds nothing but the fixture, since values flow between the files of a project."""
    copy = tmp_path / name_of(fixture)
    copy.parent.mkdir(parents=True)
    (shutil.copytree if fixture.is_dir() else shutil.copy)(fixture, copy)
    if not (fixture / "go.mod").exists():
        shutil.copy(FIXTURES / "go.mod", tmp_path)
    return tmp_path


def runs(flag_sets_of):
    return [
        pytest.param(fixture, flags, id=" ".join([name_of(fixture), *flags]))
        for fixture in ANNOTATED
        for flags in flag_sets_of(fixture)
    ]


def targets(fixture):
    return flag_sets(fixture, "target") or [[]]


@pytest.mark.parametrize(("fixture", "flags"), runs(targets))
def test_the_rule_alone_finds_what_is_marked(fixture, flags, alone):
    rule = fixture.parent.name
    marked = {spot: severity for spot, severity in marks(fixture).items() if spot.rule == rule}
    assert_findings(check(alone, "--select", rule, *flags), marked)


@pytest.mark.parametrize(("fixture", "flags"), runs(lambda fixture: targets(fixture)[:1]))
def test_all_rules_together_find_what_is_marked(fixture, flags, alone):
    selected = ",".join(rule.code for rule in RULES if rule.default or rule.name == fixture.parent.name)
    assert_findings(check(alone, "--select", selected, *flags), marks(fixture))


@pytest.mark.parametrize(("fixture", "flags"), runs(lambda fixture: flag_sets(fixture, "silent")))
def test_the_rule_is_silent_beyond_its_versions(fixture, flags, alone):
    assert check(alone, "--select", fixture.parent.name, *flags) == []


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_every_rule_fires_in_a_fixture_of_each_language(rule):
    spots = [spot for fixture in (FIXTURES / rule.pack / rule.name).iterdir() for spot in marks(fixture)]
    marked = [FIXTURES / spot.path for spot in spots if spot.rule == rule.name]
    code = [each for path in marked for each in sources(path.parent if path.suffix == ".yaml" else path)]
    suffixes = {path.suffix for path in code} - {".yaml"}
    assert suffixes == ({".go"} if rule.name in GO_ONLY else {".go", ".py"})


@pytest.mark.parametrize("folder", PAIRS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("side", ["before", "after"])
def test_a_fault_is_found_until_it_is_fixed(folder, side, tmp_path):
    case = json.loads((folder / "case.json").read_text())
    shutil.copy(next(folder.glob(f"{side}.*")), tmp_path)
    findings = check(tmp_path, "--select", ",".join(case["rules"]), "--kube-version", case["kube_version"])
    assert bool(findings) == (side == "before"), case.get("why")


def test_the_demo_shows_its_findings_from_inside_this_repository():
    found = [(f["path"], f["code"], f["severity"]) for f in check(FIXTURES / "demo")]
    assert sorted(found) == [
        ("agent/agent.go", "KH103", "warning"),
        ("agent/agent.go", "KH202", "error"),
        ("agent/agent.go", "KH301", "note"),
        ("agent/agent.go", "KH302", "error"),
        ("scripts/cleanup.py", "KH102", "error"),
    ]
