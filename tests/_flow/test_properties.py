"""Seeded properties over the fixtures: changes that keep the meaning keep the findings, and none makes us crash."""

import ast
import random
import re
import shutil
from itertools import chain, count
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[2] / "fixtures"
CASES = sorted(FIXTURES.glob("cases/*/before.*"))
WITHOUT_OPTIONS = {"go-join-token", "go-quorum-pulse", "go-step-outputs", "go-topology-hub"}
WITH_GO_OPTIONS = [case for case in CASES if case.suffix == ".go" and case.parent.name not in WITHOUT_OPTIONS]
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.parent.name)


def outcome(repo, name, text):
    """The findings and the requests, without their places."""
    repo.write(name, text)
    findings = sorted((each["code"], each["severity"]) for each in repo.findings("--select", "KH,KH109"))
    requests = repo.run("cost", "--format", "json").json["requests"]
    return findings, sorted(repr([each[key] for key in ("source", "scope", "url", "options")]) for each in requests)


def assert_kept(repo, name, text, changed):
    assert changed != text
    findings, requests = outcome(repo, name, text)
    assert findings
    assert outcome(repo, name, changed) == (findings, requests)


def renamed_go(text):
    assigned = re.findall(r"(\w+)(?:, (\w+))? :=|var (\w+)", text)
    parameters = re.findall(r"[(,] ?(\w+) [\w*<]", "\n".join(re.findall(r"\bfunc\b.*", text)))
    # Strings and fields of the same name stay as they are.
    names = {name for name in chain(parameters, *assigned) if name != "_" and not re.search(rf"\.{name}\b", text)}
    return re.sub(r'".*?"|\w+', lambda word: f"x_{word[0][::-1]}" if word[0] in names else word[0], text)


def renamed_python(text):
    tree = ast.parse(text)
    nodes = [
        node for function in ast.walk(tree) if isinstance(function, ast.FunctionDef) for node in ast.walk(function)
    ]
    names = {node.arg for node in nodes if isinstance(node, ast.arg)} - {"self"}
    names |= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    for node in nodes:
        if isinstance(node, ast.arg) and node.arg in names:
            node.arg = f"x_{node.arg[::-1]}"
        elif isinstance(node, ast.Name) and node.id in names:
            node.id = f"x_{node.id[::-1]}"
    return ast.unparse(tree)


@each_case
def test_renaming_locals_keeps_the_findings(repo, case):
    text = case.read_text()
    if case.suffix == ".py":
        # Unparsed on both sides, so that only the names differ.
        assert_kept(repo, case.name, ast.unparse(ast.parse(text)), renamed_python(text))
    else:
        assert_kept(repo, case.name, text, renamed_go(text))


@each_case
def test_reformatting_keeps_the_findings(repo, case):
    text = case.read_text()
    if case.suffix == ".py":
        reformatted = ast.unparse(ast.parse(text))
    else:
        reformatted = re.sub(r"(\)|\w)\.(?=[A-Z]\w*\()", "\\1.\n", text).replace("(ctx, ", "( // why\nctx, ")
    assert_kept(repo, case.name, text, reformatted)


@pytest.mark.parametrize("case", WITH_GO_OPTIONS, ids=lambda case: case.parent.name)
def test_moving_go_options_into_a_variable_keeps_the_findings(repo, case):
    text, numbers = case.read_text(), count()

    def move(line):
        name = f"moved{next(numbers)}"
        return f"{line[1]}{name} := {line[3]}\n{line[1]}{line[2]}{name}"

    # A literal, the options that a ListWatch is handed, or one of etcd's.
    options = r"&?\b\w+\.\w*Options\{[^{}]*\}|\bo(?=\))|\betcd\.WithPrefix\(\)"
    assert_kept(repo, case.name, text, re.sub(rf"(?m)^(\t+)(.*?)({options})", move, text))


@pytest.mark.parametrize("options", ["", "limit=5, resource_version='0'", "label_selector='a'", "resource_version='0'"])
def test_moving_python_options_into_a_dict_keeps_the_findings(repo, options):
    inline = f"print(api.list_pod_for_all_namespaces({options}))"
    moved = f"moved = dict({options})\nprint(api.list_pod_for_all_namespaces(**moved))"
    assert_kept(repo, "a.py", inline, moved)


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
    sources = sorted(path for path in FIXTURES.rglob("*") if path.suffix in (".go", ".py") and path.stat().st_size)
    for number, source in enumerate(chance.sample(sources, 60)):
        text = source.read_text()
        # A piece may be swapped for its equal.
        changed = next((each for _ in range(20) if (each := mutated(text, chance)) != text), text)
        assert changed != text, source
        repo.write(f"p{number}/app{source.suffix}", changed)
    report = repo.run("check", "--format", "json", "--select", "KH,KH109", "--no-cache").json
    assert [each for each in report["skipped"] if not each["reason"].startswith("syntax error")] == []
    assert len(report["skipped"]) < 30
    assert report["findings"]


def test_a_file_alone_has_the_entries_that_it_has_in_its_tree(repo):
    shutil.copytree(FIXTURES / "shapes", repo.root / "shapes")
    repo.write("go.mod", "module example.com/fixtures\n")
    whole = repo.run("cost", "--format", "json").json["requests"]
    paths = sorted({entry["path"] for entry in whole})
    assert len(paths) > 1
    for path in paths:
        alone = repo.run("cost", "--format", "json", path).json["requests"]
        assert alone == [entry for entry in whole if entry["path"] == path]
