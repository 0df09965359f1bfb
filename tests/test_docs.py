import re
import shlex
import shutil

import pytest

from tests.pull_requests import COSTLIER, start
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
    COSTLIER[0].apply(repo)
    [(command, shown)] = re.findall(CONSOLE, (ROOT / "docs" / "changes.md").read_text("utf-8"), re.S)
    assert repo.run(*shlex.split(command)).out.startswith(shown)


def test_the_outage_shown_is_what_audit_prints(repo):
    shutil.copytree(ROOT / "fixtures" / "outage", repo.root, dirs_exist_ok=True)
    first, second = re.findall(CONSOLE, (ROOT / "docs" / "outage.md").read_text("utf-8"), re.S)
    for command, shown in (first, second):
        assert shown.removeprefix("...\n") in repo.run(*shlex.split(command)).out


@pytest.mark.parametrize(
    "table",
    [
        "user.username,userAgent,verb,requestURI,responseStatus.code,requests\na,b,list,/api/v1/pods,200,7",
        "user,user_agent,resource_name,method_name,status_code,senders,requests\na,b,core/v1/pods,io.k8s.core.v1.pods.list,0,2,7",
        "user,UserAgent,Verb,RequestUri,code,requests\na,b,list,/api/v1/pods,200,7",
    ],
    ids=["CloudWatch", "BigQuery", "Log Analytics"],
)
def test_the_columns_of_the_documented_queries_are_read(repo, table):
    assert all(name in (ROOT / "docs" / "logs.md").read_text("utf-8") for name in table.split("\n")[0].split(","))
    [group] = repo.run("audit", "-", "--format", "json", stdin=table).json["groups"]
    assert [group[key] for key in ("user", "user_agent", "url", "served")] == ["a", "b", "/api/v1/pods", 7]
