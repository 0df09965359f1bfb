import pytest

from tests.samples import STORAGE_CLASSES, python

WIDGETS = 'client.CustomObjectsApi().list_cluster_custom_object("example.com", "v1", "widget-sets")'


@pytest.mark.parametrize(
    ("name", "text", "warning"),
    [
        ("kubeheft.toml", '[[overrides]]\npaths = ["app", "agnet"]\nreplicas = 9', "'agnet' matches no Go or Python"),
        ("pyproject.toml", '[[overrides]]\npaths = ["app"]', "name it 'tool.kubeheft.overrides'"),
        ("pyproject.toml", "[tool.kubeheft]\n[thresholds]\nerror = 1", "name it 'tool.kubeheft.thresholds'"),
        ("pyproject.toml", "[tool.Kubeheft]\nreplicas = 9", "'tool.Kubeheft' is not read; name it 'tool.kubeheft'"),
        ("pyproject.toml", "[tools.kube-heft]\nreplicas = 9", "name it 'tool.kubeheft'"),
        ("kubeheft.toml", '[[overrides]]\npaths = ["app", "tests", "!old"]\nreplicas = 2', None),
        ("pyproject.toml", '[tool.kubernetes]\n[[tool.mypy.overrides]]\n[tool."kubeheft"]', None),
    ],
)
def test_settings_with_no_effect(repo, name, text, warning):
    repo.write("app/a.py", python(STORAGE_CLASSES))
    repo.write("tests/b.py")
    repo.write(name, text)
    result = repo.run("check")
    assert result.status == 0
    assert result.err.startswith(f"warning: {name}: ") and warning in result.err if warning else not result.err


@pytest.mark.parametrize(
    ("entry", "is_named"),
    [("widgetsets.example.com", True), ("widget-set.example.com", True), ("widget-sets.example.com", False)],
)
def test_a_profile_entry_that_is_spelt_otherwise(repo, entry, is_named):
    repo.write("a.py", python(WIDGETS))
    repo.write("prod.toml", f'[resources."{entry}"]\ncount = 5\n[resources."gadgets.example.com"]\ncount = 5\n')
    warning = (
        f"warning: prod.toml: the entry '{entry}' is not used for 'widget-sets.example.com', which the code reads\n"
    )
    assert repo.run("cost", "--cluster", "prod.toml").err == warning * is_named
