import re
import shlex
import shutil

import pytest

from tests.pull_requests import DEARER, start
from tests.samples import ROOT

CONSOLE = r"```console\n\$ kubeheft (.*?)\n(.*?)```"


@pytest.mark.parametrize("page", ["README.md", "docs/vetting.md"])
def test_the_output_shown_is_what_the_command_prints(repo, page):
    shutil.copytree(ROOT / "fixtures" / "demo", repo.root / "fixtures" / "demo")
    [(command, shown)] = re.findall(CONSOLE, (ROOT / page).read_text("utf-8"), re.S)
    assert shown
    assert repo.run(*shlex.split(command)).out.startswith(shown)


def test_the_settings_for_vetting_are_accepted(repo, tmp_path):
    shutil.copytree(ROOT / "fixtures" / "demo", repo.root, dirs_exist_ok=True)
    [settings] = re.findall(r"```toml\n(.*?)```", (ROOT / "docs" / "vetting.md").read_text("utf-8"), re.S)
    (tmp_path / "vetting.toml").write_text(settings)
    programs = repo.run("cost", "--format", "json", "--config", tmp_path / "vetting.toml").json["programs"]
    assert (programs[0]["name"], programs[0]["replicas"]) == ("agent", 1000)


def test_the_change_shown_is_what_diff_prints(repo):
    start(repo, "go")
    DEARER[0].apply(repo)
    [(command, shown)] = re.findall(CONSOLE, (ROOT / "docs" / "changes.md").read_text("utf-8"), re.S)
    assert repo.run(*shlex.split(command)).out.startswith(shown)
