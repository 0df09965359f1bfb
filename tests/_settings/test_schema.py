import json
import re
import tomllib

import pytest
from jsonschema import Draft7Validator

from kubeheft._settings.selection import matching
from tests.samples import ROOT

COMMITTED = (ROOT / "kubeheft.schema.json").read_text("utf-8")
SCHEMA = json.loads(COMMITTED)
BLOCKS = [
    block
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")))
    for block in re.findall(r"```toml\n(.*?)```", page.read_text("utf-8"), re.S)
]
EXAMPLES = [
    block for block in BLOCKS if not re.search(r"\[(resources|language-server)\.", block)
]  # profiles, and Helix


def verdicts(repo, text):
    """Whether the schema accepts the settings, and whether kubeheft does."""
    repo.write("kubeheft.toml", text)
    return Draft7Validator(SCHEMA).is_valid(tomllib.loads(text)), repo.run("check", "--show-settings").status == 0


def test_the_committed_schema_is_current(repo):
    assert repo.run("schema").out == COMMITTED, "run `kubeheft schema > kubeheft.schema.json`"


def test_it_is_a_schema_with_no_null_that_describes_every_key():
    Draft7Validator.check_schema(SCHEMA)
    assert "null" not in COMMITTED
    keys = [key for table in (SCHEMA, *SCHEMA["definitions"].values()) for key in table.get("properties", {}).values()]
    assert {bool(key.get("description")) for key in keys} == {True}


def test_every_rule_that_it_offers_can_be_selected():
    assert all(map(matching, SCHEMA["definitions"]["Rules"]["enum"]))


@pytest.mark.parametrize("text", EXAMPLES, ids=lambda text: text.partition("\n")[0])
def test_the_examples_in_the_manual_are_accepted(repo, text):
    for program in tomllib.loads(text).get("programs", {}).values():
        repo.write(f"{program.get('entry', '.')}/main.go")
    assert verdicts(repo, text) == (True, True)


@pytest.mark.parametrize(
    "text",
    [
        'kube_version = "1.30"',
        "kube-version = 1.30",
        'fail-on = "fatal"',
        "nodes = 0",
        'select = ["list-hits-etc"]',
        'thresholds.warn = "1 MB"',
        "programs.agent.replica = 2",
        'programs.agent.replicas = "per-pod"',
        '[[overrides]]\npaths = ["a"]\nexclude = ["b"]',
        '[[overrides]]\npaths = ["a"]\nignore = ["KH9"]',
        "[[overrides]]\nnodes = 2",
    ],
)
def test_a_mistake_is_rejected(repo, text):
    assert verdicts(repo, text) == (False, False)
