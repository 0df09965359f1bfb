"""Each project in fixtures/judgement says in its case.json what a default run must and must not report."""

import json
import re
import shutil
from pathlib import Path

import pytest

from kubeheft._findings import rank

PROJECTS = sorted((Path(__file__).parents[1] / "fixtures" / "judgement").iterdir())


def matching(findings, want, places_of):
    severe = (each for each in findings if rank(each["severity"]) >= rank(want.get("severity", "note")))
    place = want["path"], want["line"]
    return [f for f in severe if f["code"] in want["code"] and place in ((p["path"], p["line"]) for p in places_of(f))]


@pytest.mark.parametrize("project", PROJECTS, ids=lambda project: project.name)
def test_a_default_run(repo, project):
    case = json.loads((project / "case.json").read_text())
    shutil.copytree(project, repo.root, dirs_exist_ok=True)
    findings = repo.findings("--kube-version", case["kube_version"])
    for want in case.get("must", []):
        found = matching(findings, want, lambda finding: [finding, *finding["via"]])
        assert any(re.search(case.get("advice_must_match", ""), each["advice"]) for each in found), want
    for want in case.get("must_not", []):
        assert (repo.root / want["path"]).is_file()
        assert matching(findings, want, lambda finding: [finding]) == []
