"""Holds `kubeheft cost` to the marks in fixtures/shapes. Any unmarked entry fails.

A mark is about the next line of code: `sends: SOURCE VERB RESOURCE SCOPE [OPTION=VALUE...] [via=FILE]`.
An option that it leaves out is unset; `*` is a value that is only known at run time, and `?` an unknown state.
"""

import re
import shutil
from pathlib import Path

import pytest

FIXTURES = Path(__file__).parents[2] / "fixtures"
MARK = re.compile(r"\s*(?://|#) sends: (.*?)(?: via=(\S+))?$")


def marks(root):
    for path in sorted(path for path in root.rglob("*") if path.suffix in (".go", ".py")):
        pending = []
        for number, line in enumerate(path.read_text().splitlines(), 1):
            if mark := MARK.match(line):
                pending.append(mark.groups())
            else:
                yield from ((f"{path.relative_to(root)}:{number} {text}", via) for text, via in pending)
                pending = []


def described(entry):
    shown = ("field_selector", "label_selector")
    shown = shown if entry["source"] == "informer" else ("resource_version", "limit", *shown)
    options = ((name, entry["options"][name]) for name in shown)
    spelt = (
        f"{name}={o['value'] or ('*' if o['state'] == 'set' else '?')}" for name, o in options if o["state"] != "unset"
    )
    resource = (entry["resource"] or "?").split(".")[0]
    return " ".join(
        [f"{entry['path']}:{entry['line']}", entry["source"], entry["verb"], resource, entry["scope"], *spelt]
    )


@pytest.mark.parametrize("shape", sorted(path.name for path in (FIXTURES / "shapes").iterdir()))
def test_cost_lists_what_is_marked(repo, shape):
    shutil.copytree(FIXTURES / "shapes" / shape, repo.root / "shapes" / shape)
    repo.write("go.mod", "module example.com/fixtures\n")
    entries = repo.run("cost", "--format", "json").json["requests"]
    marked = list(marks(repo.root))
    assert sorted(map(described, entries)) == sorted(text for text, _ in marked)
    explained = {(described(entry), Path(via["path"]).name) for entry in entries for via in entry["via"]}
    assert {mark for mark in marked if mark[1]} <= explained


def test_parameters_that_are_merged_still_make_a_watch(repo):
    call = 'requests.get(f"{server}/api/v1/pods", params={"watch": "true"} | {"resourceVersion": version})'
    repo.write("a.py", f"import requests\ndef follow(server, version):  # for kubernetes\n    return {call}\n")
    assert [each["verb"] for each in repo.run("cost", "--format", "json").json["requests"]] == ["watch"]
