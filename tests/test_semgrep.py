"""Runs the real semgrep, from an environment of its own because its pins are tight."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from kubeheft._rules import RULES
from tests.samples import must

ROOT = Path(__file__).parents[1]
PINNED = shlex.join(["uv", "tool", "run", "--constraints", str(ROOT / "requirements-semgrep.txt"), "semgrep"])
SEMGREP = shlex.split(os.environ.get("SEMGREP", PINNED))
PACKS = sorted({rule.pack for rule in RULES})
CORE = {"KH101", "KH102", "KH103", "KH301", "KH401", "KH402"}
RULE_FILES = sorted((ROOT / "rules").glob("*/*.yaml"))
IDS = {path.stem: re.findall(r"^  - id: (\S+)$", path.read_text(), re.MULTILINE) for path in RULE_FILES}


def semgrep(*arguments):
    command = [*SEMGREP, "scan", "--metrics=off", "--disable-version-check", "--json", "-c", "rules", *arguments]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr
    return json.loads(run.stdout)


def id_of(result):
    return result["check_id"].rpartition(".")[2]


@pytest.fixture(scope="module")
def results():
    """What all the packs together find in all the fixtures."""
    report = semgrep("--no-git-ignore", *(f"fixtures/{pack}" for pack in PACKS))
    assert report["errors"] == []
    return report["results"]


def test_every_semgrep_rule_is_run_on_its_fixtures_and_passes():
    report = semgrep("--test", "fixtures")
    assert report["config_missing_tests"] == report["config_with_errors"] == []
    passed = [name for file in report["results"].values() for name, check in file["checks"].items() if check["passed"]]
    assert sorted(passed) == sorted(name for ids in IDS.values() for name in ids)
    assert len(passed) == 53


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.name)
def test_a_rule_has_a_semgrep_form_or_a_stated_reason(rule):
    manual = (ROOT / "rules/README.md").read_text()
    row = re.search(rf"^\| {rule.code} \| {rule.name} \| (.+?) \| (.+?) \|$", manual, re.MULTILINE)
    assert row, "rules/README.md has no row for it"
    languages, remark = row.groups()
    ids = IDS.get(rule.name, [])
    written = [name for name in ("Go", "Python") if any(each.startswith(f"{name.lower()}-") for each in ids)]
    assert languages == (", ".join(written) or "none")
    assert written or (rule.code not in CORE and remark.startswith("No precise pattern: "))


def test_a_file_is_named_after_its_rule_and_so_are_its_ids():
    assert {(path.parent.name, path.stem) for path in RULE_FILES} <= {(rule.pack, rule.name) for rule in RULES}
    assert all(name in each for name, ids in IDS.items() for each in ids)


def test_findings_carry_the_code_the_references_and_the_trade_off(results):
    extras = {id_of(result): result["extra"] for result in results}
    for rule in RULES:
        for extra in (extras[each] for each in IDS.get(rule.name, [])):
            assert extra["metadata"]["code"] == rule.code
            assert set(extra["metadata"]["references"]) & set(rule.references)
            assert re.search(r"\d\.\d|every (Kubernetes|etcd)", extra["message"], re.IGNORECASE)
            assert re.search(r"\b(price|but|stale|unless|cut off)\b", extra["message"])


def test_the_rules_about_what_a_read_costs_share_no_call(results):
    costly = [result for result in results if result["extra"]["metadata"]["code"] <= "KH105"]
    calls = Counter((result["path"], result["start"]["line"]) for result in costly)
    assert max(calls.values()) == 1


def test_lookalikes_raise_nothing(results):
    assert list(ROOT.glob("fixtures/*/*/lookalikes.*"))
    assert [id_of(result) for result in results if "lookalikes" in result["path"]] == []


@pytest.mark.parametrize("marker", ['"$(kubeheft semgrep-rules)"', "--yaml"])
def test_the_documented_commands_give_the_same_findings_with_bare_ids(results, tmp_path, marker):
    for pack in PACKS:
        shutil.copytree(ROOT / "fixtures" / pack, tmp_path / "fixtures" / pack)
    blocks = re.findall(r"```sh\n(.*?)```", (ROOT / "docs/semgrep.md").read_text(), re.S)
    [script] = [block[block.rfind("\n", 0, block.index(marker)) + 1 :] for block in blocks if marker in block]
    semgrep = f'semgrep() {{ command {shlex.join(SEMGREP)} "$@" --disable-version-check --json; }}'
    kubeheft = f'kubeheft() {{ {shlex.quote(sys.executable)} -m kubeheft "$@"; }}'
    report = json.loads(must("sh", "-ec", "\n".join([semgrep, kubeheft, script]), cwd=tmp_path))
    found = sorted((each["check_id"], each["path"], each["start"]["line"]) for each in report["results"])
    assert found == sorted((id_of(each), each["path"], each["start"]["line"]) for each in results)
