import importlib
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

import kubeheft._rules
from kubeheft._rules import RULES
from kubeheft._rules.overlap import settle
from kubeheft._rules.reference import manual


def test_every_module_of_a_pack_is_listed_under_its_own_name():
    paths = Path(kubeheft._rules.__file__).parent.glob("*/[!_]*.py")
    found = {(path.parent.name, path.stem) for path in paths if path.parent.name != "suggestions"}
    assert found == {(rule.pack, rule.name.replace("-", "_")) for rule in RULES}
    assert {importlib.import_module(f"kubeheft._rules.{pack}.{name}").RULE for pack, name in found} == set(RULES)


def test_codes_are_unique_and_in_order():
    codes = [rule.code for rule in RULES]
    assert codes == sorted(set(codes))
    assert all(re.fullmatch(r"KH[1-6]\d\d", code) for code in codes)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: rule.code)
def test_a_rule_is_documented(rule):
    assert rule.summary and rule.explanation and rule.references
    go_only = rule.code in ("KH303", "KH402", "KH601", "KH603") or rule.pack == "deployment"
    assert [example.language for example in rule.examples] == (["go"] if go_only else ["go", "python"])
    assert all(old in example.code + example.manifest for example in rule.examples for old in example.changes)


@pytest.mark.parametrize(
    ("fields", "standing"),
    [({"precedence": 0}, ["KH101"]), ({"precedence": 999}, ["KH199"]), ({"stands_beside": True}, ["KH101", "KH199"])],
)
def test_a_new_rule_says_itself_how_it_stands_to_others(make, fields, standing):
    rules = replace(RULES[0], code="KH199", **fields), RULES[0]
    diagnoses = ((rule, rule.finding(make.place(), "message", [])) for rule in rules)
    assert sorted(finding.code for finding in settle(diagnoses, lambda each: each.finding).values()) == standing


def test_the_manual_is_up_to_date():
    page = Path(__file__).parents[2] / "docs" / "rules.md"
    assert page.read_text(encoding="utf-8") == manual(), "run: python -m kubeheft._rules.reference > docs/rules.md"
