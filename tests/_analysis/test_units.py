"""Which files can see one another in a repository of several modules or projects."""

import pytest

OPTIONS = """package options

import metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

func Default() metav1.ListOptions { return metav1.ListOptions{Limit: %d} }
"""
AGENT = """package main

import (
\t"example.com/lib/options"
\t"k8s.io/client-go/kubernetes"
)

func run(cs kubernetes.Interface) { cs.CoreV1().Nodes().List(nil, options.Default()) }
"""


def limits(repo, *paths):
    entries = repo.run("cost", "--format", "json", *paths).json["requests"]
    return {entry["path"]: entry["options"]["limit"]["value"] for entry in entries}


@pytest.mark.parametrize(
    ("links", "workspace", "limit"),
    [
        ("require example.com/lib v1.0.0", False, "7"),
        ("require example.com/lib v0.0.0\nreplace example.com/lib => ../lib", False, "7"),
        ("", True, "7"),
        ("", False, None),
    ],
)
def test_go_modules_see_those_that_they_are_linked_to(repo, links, workspace, limit):
    repo.write("lib/go.mod", "module example.com/lib\n")
    repo.write("lib/options/options.go", OPTIONS % 7)
    repo.write("agent/go.mod", f"module example.com/agent\n{links}\n")
    repo.write("agent/main.go", AGENT)
    if workspace:
        repo.write("go.work", "use (\n\t./agent\n\t./lib\n)\n")
    assert limits(repo) == limits(repo, "agent/main.go") == {"agent/main.go": limit}


def test_copies_of_a_go_module_stay_apart(repo):
    for folder, limit in (("old", 1), ("new", 2)):
        repo.write(f"{folder}/go.mod", "module example.com/lib\n")
        repo.write(f"{folder}/options/options.go", OPTIONS % limit)
        repo.write(f"{folder}/main.go", AGENT)
    assert limits(repo) == {"old/main.go": "1", "new/main.go": "2"}


def test_python_projects_see_their_siblings_and_prefer_their_own(repo):
    repo.write("common/pyproject.toml")
    repo.write("common/shared/__init__.py", "PAGE = 3\n")
    for folder, limit in (("one", 1), ("two", 2)):
        repo.write(f"{folder}/pyproject.toml")
        repo.write(f"{folder}/app/__init__.py", f"PAGE = {limit}\n")
        repo.write(f"{folder}/app/main.py", "from app import PAGE\napi.list_pod_for_all_namespaces(limit=PAGE)\n")
    repo.write("one/app/other.py", "from shared import PAGE\napi.list_pod_for_all_namespaces(limit=PAGE)\n")
    assert limits(repo) == {"one/app/main.py": "1", "one/app/other.py": "3", "two/app/main.py": "2"}
