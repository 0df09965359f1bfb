"""Seeded properties over the fixtures: changes that keep the meaning keep the findings, and none makes us crash."""

import ast
import keyword
import random
import re
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[2] / "fixtures"
CASES = sorted(FIXTURES.glob("cases/*/before.*"))
GO_CASES = [case for case in CASES if case.suffix == ".go"]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.parent.name)


def findings(repo, name, text):
    repo.write(name, text)
    return sorted((each["code"], each["severity"]) for each in repo.findings())


@each_case
def test_renaming_locals_keeps_the_findings(repo, case):
    text = case.read_text()
    assigned = re.findall(r"(?m)^\s*(?:for )?([a-z]\w{2,})(?:, err)? (?::=|= |in )", text)
    # Strings, keywords and fields of the same name stay as they are.
    names = "|".join(
        name for name in assigned if not keyword.iskeyword(name) and not re.search(rf"{name}[=\"/]|\.{name}\b", text)
    )
    renamed = re.sub(rf"(?<![.\w])({names or 'ctx'})\b(?!:[^=])", lambda name: f"{name[0][::-1]}_x", text)
    assert findings(repo, case.name, renamed) == findings(repo, case.name, text)


@each_case
def test_reformatting_keeps_the_findings(repo, case):
    text = case.read_text()
    if case.suffix == ".py":
        reformatted = ast.unparse(ast.parse(text))
    else:
        reformatted = re.sub(r"(\)|\w)\.(?=[A-Z]\w*\()", "\\1.\n", text).replace("(ctx, ", "( // why\nctx, ")
    assert findings(repo, case.name, reformatted) == findings(repo, case.name, text)


@pytest.mark.parametrize("case", GO_CASES, ids=lambda case: case.parent.name)
def test_moving_go_options_into_a_variable_keeps_the_findings(repo, case):
    text = case.read_text()
    moved = re.sub(r"(?m)^(\s*)(.*\.List\(.*?)(&?\w+\.ListOptions\{[^{}]*\})", r"\1moved := \3\n\1\2moved", text)
    assert findings(repo, case.name, moved) == findings(repo, case.name, text)


@pytest.mark.parametrize("options", ["", "limit=5, resource_version='0'", "label_selector='a'", "resource_version='0'"])
def test_moving_python_options_into_a_dict_keeps_the_findings(repo, options):
    inline = findings(repo, "a.py", f"print(api.list_pod_for_all_namespaces({options}))")
    moved = f"moved = dict({options})\nprint(api.list_pod_for_all_namespaces(**moved))"
    assert findings(repo, "a.py", moved) == inline != []


def mutated(text, chance):
    """Most results still parse, so that they reach flow and the clients."""
    for _ in range(chance.randint(1, 4)):
        pattern = chance.choice(
            [r"\b[A-Za-z_]\w*\b", r"\([^()\n]*\)", r'"[^"\n]*"', r"(?m)^[ \t]+[^\n{}:]*\n", r"\{[^{}\n]*\}"]
        )
        if found := list(re.finditer(pattern, text)):
            old, new = chance.choice(found), chance.choice(found)
            text = text[: old.start()] + new[0] + text[old.end() :]
    return text


@pytest.mark.parametrize("seed", range(6))
def test_mutated_fixtures_never_crash_it(repo, seed):
    chance = random.Random(seed)
    sources = sorted(path for path in FIXTURES.rglob("*") if path.suffix in (".go", ".py"))
    for number, source in enumerate(chance.sample(sources, 60)):
        repo.write(f"p{number}/app{source.suffix}", mutated(source.read_text(), chance))
    report = repo.run("check", "--format", "json", "--select", "KH,KH109", "--no-cache").json
    assert [each for each in report["skipped"] if not each["reason"].startswith("syntax error")] == []
    assert report["findings"]


def test_a_file_alone_has_the_entries_that_it_has_in_its_tree(repo):
    shutil.copytree(FIXTURES / "shapes", repo.root / "shapes")
    repo.write("go.mod", "module example.com/fixtures\n")
    whole = repo.run("cost", "--format", "json").json["requests"]
    for path in sorted({entry["path"] for entry in whole}):
        alone = repo.run("cost", "--format", "json", path).json["requests"]
        assert alone == [entry for entry in whole if entry["path"] == path]
