"""Builds many Go programs into one test binary, and runs each in a process of its own for fresh globals."""

import json
import shutil
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

from lab import install
from lab.oracle.model import FAILURES
from lab.oracle.observe import Observed, Sent, observe
from lab.oracle.project import Project

HERE = Path(__file__).parent
BATCH = 250
# The program's text stays as it is, line for line, but for its package name and two imports, which become variables.
STAND_INS = """package program

import "lab/harness"

var flag, rest = new(harness.Flags), harness.Rest{}

func Main() { main() }
"""
TEST = """package lab

import (
"testing"
"lab/harness"
%s
)

func TestProgram(t *testing.T) { harness.Run(t, []func(){%s}) }
"""


def observe_all(projects: Sequence[Project]) -> Iterator[dict[int, Observed]]:
    for start in range(0, len(projects), BATCH):
        batch = projects[start : start + BATCH]
        with tempfile.TemporaryDirectory() as folder:
            binary = _build(batch, Path(folder))
            for number, project in enumerate(batch):
                yield observe(project, partial(_run, binary, number, project))


def _build(projects: Sequence[Project], module: Path) -> Path:
    clients = HERE.parent / "clients"  # its go.mod pins client-go
    (module / "go.mod").write_text((clients / "go.mod").read_text().replace("../../", f"{HERE.parents[1]}/"))
    shutil.copy(clients / "go.sum", module)
    shutil.copytree(HERE / "harness", module / "harness")
    for number, project in enumerate(projects):
        package = module / "programs" / f"p{number}"
        package.mkdir(parents=True)
        source = project.files[project.entry].replace("package main", "package program", 1)
        (package / "main.go").write_text(source.replace('"flag"', "", 1).replace('"k8s.io/client-go/rest"', "", 1))
        (package / "stand_ins.go").write_text(STAND_INS)
    names = [f"p{number}" for number in range(len(projects))]
    imports = "\n".join(f'{name} "lab/programs/{name}"' for name in names)
    (module / "all_test.go").write_text(TEST % (imports, ", ".join(f"{name}.Main" for name in names)))
    install.go("test", "-c", "-vet=off", "-ldflags=-s -w", "-o", "programs.test", ".", cwd=module)
    return module / "programs.test"


def _run(binary: Path, number: int, project: Project, failing: frozenset[int]) -> Sent:
    arguments, environment = project.shipped()
    job = {"program": number, "seconds": project.seconds, "arguments": arguments}
    job |= {"failing": sorted(failing), "failures": FAILURES}
    done = subprocess.run(
        [binary],
        input=json.dumps(job),
        env=environment | {"GOMAXPROCS": "1"},
        capture_output=True,
        text=True,
        timeout=120,
    )
    if done.returncode:
        raise RuntimeError(f"the program ended with status {done.returncode}:\n{(done.stdout + done.stderr)[:3000]}")
    return {int(line): times for line, times in json.loads(done.stdout).items()}
