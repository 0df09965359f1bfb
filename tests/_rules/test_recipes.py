"""What can be checked of the recipes with no server. tests/cluster/recipes runs them."""

import pytest

from kubeheft._project.workspace import Workspace
from kubeheft._recipes import recipes
from kubeheft._run.survey import survey
from kubeheft._settings.resolver import Flags
from tests.samples import GO_MOD, ROOT


@pytest.mark.parametrize("kube", ["1.30", "1.33", "1.38"])
def test_a_pasted_recipe_fails_no_run(repo, kube):
    for name, path in recipes().items():
        folder = name.replace("/", "-")
        repo.write(f"{folder}/recipe{path.suffix}", path.read_text())
        repo.write(f"{folder}/go.mod", GO_MOD.replace("v0.33", "v0.35").replace("/app", f"/{folder}"))
    assert repo.run("check", "--kube-version", kube, "--format", "concise", "--min-severity", "warning").status == 0


SPELT_BY = {"page": "paging", "cache": "any_version", "metadata": "metadata_only"}


@pytest.mark.parametrize("suggestion", SPELT_BY)
def test_a_pasted_recipe_is_seen_to_do_what_it_says(repo, suggestion):
    names = [
        name for name in recipes() if name.endswith(f"/{suggestion}") and not name.startswith(("kopf/", "kubectl/"))
    ]
    for name in names:
        repo.write(f"{name}/recipe{recipes()[name].suffix}", recipes()[name].read_text())
    facts = survey(Workspace(), [repo.root], Flags(cache=False), None).facts
    shown = {
        "page": lambda request: request.paged or request.options.continue_token.values,
        "cache": lambda request: request.options.resource_version.value == "0",
        "metadata": lambda request: request.metadata_only,
    }[suggestion]
    seen = {each.place.path for each in facts if shown(each) and getattr(each.library, SPELT_BY[suggestion])}
    assert [name for name in names if not any(f"/{name}/" in path for path in seen)] == []


def test_the_manual_names_every_suggestion():
    manual = (ROOT / "docs" / "advice.md").read_text("utf-8")
    assert [name for name in recipes() if f"`{name.partition('/')[2]}`" not in manual] == []


def test_explain_prints_a_recipe_or_names_those_of_its_library(repo):
    assert repo.run("explain", "client-go/page").out == recipes()["client-go/page"].read_text()
    assert "lightkube/page" in repo.refusal("explain", "lightkube/count")
    assert "client-go/" in repo.refusal("explain", "../README")
