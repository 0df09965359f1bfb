"""Needs actionlint and shellcheck on PATH."""

import re
import shutil

import yaml

from tests.samples import ROOT, must


def test_the_documented_workflow_uses_the_action_rightly(repo):
    recipes = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/integrations.md").read_text(), re.S)
    [workflow] = [recipe for recipe in recipes if "runs-on" in recipe]
    workflow, uses = re.subn(r"uses: OWNER/kubeheft@\S+", "uses: ./", workflow)
    assert uses == 1
    shutil.copy(ROOT / "action.yml", ".")
    repo.write(".github/workflows/recipe.yml", workflow)
    assert must("actionlint") == ""


def test_the_steps_of_the_action(repo):
    """actionlint looks into the steps of workflows only, so the action's are set into one."""
    assert shutil.which("shellcheck")
    action = yaml.safe_load((ROOT / "action.yml").read_text())
    workflow = {
        "on": {"workflow_call": {"inputs": {name: {"type": "string"} for name in action["inputs"]}}},
        "jobs": {"action": {"runs-on": "ubuntu-latest", "steps": action["runs"]["steps"]}},
    }
    repo.write(".github/workflows/action.yml", yaml.safe_dump(workflow))
    assert must("actionlint") == ""
