import pytest

from kubeheft._settings.config import SettingsTable
from tests.samples import ALL_PODS, python

SETTINGS = """\
cluster = "medium"
select = ["KH101", "KH104"]
exclude = ["old"]
baseline = "known.json"
thresholds.warning = "200 MB"
programs.agent.replicas = "per-node"

[[overrides]]
paths = ["web"]
nodes = 7

[[overrides]]
paths = ["tools", "hack"]
fail-on = "error"
ignore = ["KH104"]
"""


@pytest.fixture
def shown(repo):
    repo.write("tools/a.py", python(ALL_PODS))

    def show(*arguments):
        result = repo.run("check", "--show-settings", "--format=json", *arguments)
        assert (result.status, result.err) == (0, "")
        [found] = result.json["paths"]
        return found | {key: (each["value"], *each["from"]) for key, each in found["settings"].items()}

    return show


def test_every_setting_is_shown_with_its_default(shown):
    found = shown()
    shown_otherwise = {"select", "ignore", "overrides", "programs"}
    keys = {key.partition(".")[0] for key in found["settings"]}
    assert keys == {"rules", *SettingsTable.__struct_encode_fields__} - shown_otherwise
    assert (found["file"], found["fail-on"], found["nodes"]) == (None, ("warning", "default"), (4000, "cluster large"))


def test_each_value_names_the_layer_that_had_the_last_word(repo, shown):
    repo.write("kubeheft.toml", SETTINGS)
    found = shown("tools/a.py", "--cluster=small")
    expected = {
        "file": "kubeheft.toml",
        "overrides": [{"number": 2, "paths": ["tools", "hack"]}],
        "cluster": ("small", "command line"),
        "fail-on": ("error", "override 2"),
        "rules": (["KH101"], "kubeheft.toml", "override 2"),
        "thresholds.warning": (200_000_000, "kubeheft.toml"),
        "thresholds.error": (1_000_000_000, "default"),
        "baseline": ("known.json", "kubeheft.toml"),
        "programs.agent.replicas": ("per-node", "kubeheft.toml"),
    }
    assert {key: found[key] for key in expected} == expected
    assert shown("--no-baseline")["baseline"] == (None, "command line")


def test_a_folder_has_the_overrides_that_cover_it_and_counts_the_files_that_differ(repo, shown):
    repo.write("kubeheft.toml", SETTINGS)
    assert (shown("tools")["fail-on"], shown("tools")["files_with_other_settings"]) == (("error", "override 2"), 0)
    assert (shown()["fail-on"], shown()["files_with_other_settings"]) == (("warning", "default"), 1)


def test_the_nearest_file_wins_but_for_exclude(repo, shown):
    repo.write("kubeheft.toml", SETTINGS)
    repo.write("tools/pyproject.toml", "[tool.kubeheft]\napiservers = 3\n")
    found = shown("tools/a.py")
    assert (found["apiservers"], found["cluster"]) == ((3, "tools/pyproject.toml"), ("large", "default"))
    assert found["exclude"] == (["old"], "kubeheft.toml")


def test_versions_name_the_chart_that_they_come_from(repo, shown):
    repo.write("chart/Chart.yaml", "kubeVersion: '>=1.29.0-0 <1.32.0-0'\n")
    assert shown()["kube-version"] == ("1.29-1.31", "chart/Chart.yaml")


def test_text_says_that_a_file_is_not_checked_and_drives_no_terminal(repo):
    repo.write("kubeheft.toml", SETTINGS + '[programs."\\u001b[2J"]\nreplicas = 2\n')
    repo.write("tools/old/a.py")
    lines = repo.run("check", "--show-settings", "tools/old/a.py").out.splitlines()
    assert lines[1:4] == ["File: kubeheft.toml", "Override 2: tools, hack", "Not checked: excluded"]
    assert ["fail-on", "override", "2", "error"] in map(str.split, lines)
    assert lines[-1].startswith("programs.\\x1b[2J.replicas")


def test_bad_usage(repo):
    assert "missing: no such file" in repo.refusal("check", "--show-settings", "missing")
    assert "checks nothing" in repo.refusal("check", "--show-settings", "--fix")
