import json
import shutil

import pytest

from tests.pull_requests import CALLS, COSTLIER, edit, reshuffle, start
from tests.samples import ALL_PODS, GO_MOD, GO_PODS, ROOT, SAVINGS, go, go_informer, python

KNOWN = ("--baseline", "known.json")


@pytest.fixture
def baseline(repo):
    repo.write("a.py", python(ALL_PODS))
    repo.write("un café/b.go", go(GO_PODS))
    assert repo.run("check", "--write-baseline", "known.json")[:2] == (0, "Wrote 2 findings to known.json.\n")
    return repo.root / "known.json"


def test_the_format(baseline):
    document = json.loads(baseline.read_bytes())
    first = document["known"][0]
    assert (document["schema"], first.pop("weight") > 10**9) == (3, True)
    identity = {"path": "a.py", "code": "KH104", "function": "report", "call": ALL_PODS}
    assert first == {**identity, "severity": "error", "sends": [{"url": "/api/v1/pods"}]}


def test_it_survives_moved_lines_reformatting_and_other_estimates(repo, baseline):
    repo.write("a.py", "\n\n" + python("x = 1", "pods = api.list_pod_for_all_namespaces(  # all", ")"))
    repo.write("un café/b.go", go("cs.CoreV1().", 'Pods("").List(', "ctx, // why", "metav1.ListOptions{},", ")"))
    result = repo.run("check", *KNOWN, "--cluster", "medium")
    assert result.status == 0
    assert "2 in the baseline" in result.out


def test_new_findings_get_through_even_when_they_look_the_same(repo, baseline):
    repo.write("a.py", python("api.list_node()", ALL_PODS, ALL_PODS))
    repo.write("new.py", python(ALL_PODS))
    assert repo.found(*KNOWN) == ["a.py:6 KH104", "a.py:8 KH104", "new.py:6 KH104"]


def test_it_holds_from_settings_in_a_moved_checkout_and_a_subfolder(repo, baseline, monkeypatch):
    repo.write("kubeheft.toml", 'baseline = "known.json"\n')
    monkeypatch.chdir(shutil.copytree(repo.root, repo.root.with_name("elsewhere")) / "un café")
    assert repo.found() == repo.found("..") == []


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_however_saved(repo, baseline, save):
    baseline.write_bytes(save(baseline.read_bytes().decode()))
    assert repo.found(*KNOWN) == []


def test_rewriting_drops_what_is_fixed_and_keeps_what_was_not_checked(repo, baseline):
    repo.write("a.py", python("pass"))
    repo.run("check", "a.py", "--write-baseline", "known.json")
    assert [entry["path"] for entry in json.loads(baseline.read_bytes())["known"]] == ["un café/b.go"]


def test_a_once_per_module_finding_is_known_on_any_informer(repo):
    repo.write("go.mod", GO_MOD)
    repo.write("pods.go", go_informer("Pods"))
    repo.write("nodes.go", go_informer("Nodes"))
    repo.run("check", "--write-baseline", "known.json")
    assert repo.found("nodes.go", "--select", "KH301") == ["nodes.go:10 KH301"]
    assert repo.found("nodes.go", "--select", "KH301", *KNOWN) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("<<<<<<< ours", "not a kubeheft baseline"),
        ('{"schema": 4}', "schema 4"),
        ('{"schema": 2, "known": [{"path": "a", "code": "b", "sends": [{"url": "x"}]}]}', "not the URL"),
        ('{"schema": 1}', "known"),
    ],
)
def test_another_file_is_neither_read_nor_overwritten(repo, baseline, text, cause):
    baseline.write_text(text)
    assert cause in repo.refusal("check", *KNOWN)
    assert "remove it first" in repo.refusal("check", "--write-baseline", "known.json")
    assert baseline.read_text() == text


def test_missing_places(repo, baseline):
    assert "none.json: no such file" in repo.refusal("check", "--baseline", "none.json")
    assert "cannot be written" in repo.refusal("check", "--write-baseline", "no/folder.json")


@pytest.mark.parametrize("request_", COSTLIER, ids=str)
def test_a_known_finding_that_gets_worse_is_new_and_one_that_moves_is_not(repo, request_):
    start(repo, request_.language)
    repo.run("check", "--write-baseline", "known.json")
    request_.apply(repo)
    result = repo.run("check", *KNOWN, "--format", "concise", "--ignore", "KH5")
    [line] = [line for line in result.out.splitlines() if line.startswith(CALLS[request_.language])]
    assert (result.status, line.endswith("The baseline knows it as a note")) == (1, True)

    repo.run("check", "--write-baseline", "known.json")
    reshuffle(repo, request_.language)
    assert (repo.found(*KNOWN), repo.run("check", *KNOWN).err) == ([], "")


@pytest.mark.parametrize(("period", "is_new"), [("200", False), ("30", True), ("3000", False)])
def test_an_error_is_new_when_it_grows_several_times_over(repo, period, is_new):
    start(repo, "python")
    edit(repo, "report.py", '"app=web"', "")
    repo.run("check", "--write-baseline", "known.json")
    edit(repo, "settings.py", "300", period)
    result = repo.run("check", *KNOWN, "--format", "concise")
    assert (result.status, "with a load 10 times lighter" in result.out) == (is_new, is_new)


def test_other_estimates_alone_make_nothing_new(repo):
    repo.write("a.py", python(ALL_PODS))
    repo.run("check", "--write-baseline", "known.json", "--cluster", "small", "--kube-version", "1.30")
    assert '"severity": "error"' not in (repo.root / "known.json").read_text()
    assert repo.found("--kube-version", "1.33") == ["a.py:6 KH104"]
    assert repo.found(*KNOWN, "--kube-version", "1.33") == []


def test_selecting_keeps_the_entries_of_other_rules(repo, baseline):
    repo.write("c.py", python("while True:", '    api.read_namespaced_pod("a", "b")'))
    for arguments in (["--select", "KH109"], []):
        repo.run("check", *arguments, "--write-baseline", "known.json")
        assert {"KH104", "KH109"} <= {entry["code"] for entry in json.loads(baseline.read_bytes())["known"]}
    repo.write("c.py", python("pass"))
    repo.run("check", "--select", "KH109", "--write-baseline", "known.json")
    assert "KH109" not in baseline.read_text()


def test_no_baseline_shows_what_it_hides(repo, baseline):
    repo.write("kubeheft.toml", 'baseline = "known.json"\n')
    assert (repo.found(), len(repo.found("--no-baseline"))) == ([], 2)


def test_a_dash_prints_it(repo, baseline):
    assert repo.run("check", "--write-baseline", "-")[:2] == (0, baseline.read_text())
    assert not (repo.root / "-").exists()


def test_entries_that_are_gone_are_pointed_out_by_a_run_that_can_tell(repo, baseline):
    repo.write("a.py", python("pass"))
    assert "findings that are gone (1)" in repo.run("check", *KNOWN).err
    assert repo.run("check", "un café", *KNOWN).err == repo.run("check", *KNOWN, "--select", "KH2").err == ""


def test_one_of_the_first_release_hides_what_it_hid_and_can_be_rewritten(repo):
    shutil.copytree(ROOT / "tests/_run/fixtures/first_release", repo.root, dirs_exist_ok=True)
    stored = json.loads((repo.root / "known.json").read_text())
    result = repo.run("check", *KNOWN, "--format", "json")
    assert (stored["schema"], result.status, result.json["findings"]) == (1, 0, [])
    assert result.json["baselined"] == sum(entry["count"] for entry in stored["known"]) == 4
    assert "write it again with --write-baseline" in result.err

    repo.run("check", "--write-baseline", "known.json")
    assert (repo.found(*KNOWN), repo.run("check", *KNOWN).err) == ([], "")


def test_schema_2_hides_what_it_hid_and_still_notices_a_plain_timer_that_speeds_up(repo):
    shutil.copytree(ROOT / "tests/_run/fixtures/second_release", repo.root, dirs_exist_ok=True)
    assert json.loads((repo.root / "known.json").read_text())["schema"] == 2
    assert (len(repo.found("--no-baseline")), repo.found(*KNOWN)) == (2, [])

    repo.write("agent.py", (repo.root / "agent.py").read_text().replace("sleep(600)", "sleep(2)"))
    assert repo.found(*KNOWN) == ["agent.py:17 KH202"]

    repo.run("check", "--write-baseline", "known.json")
    assert (repo.found(*KNOWN), repo.run("check", *KNOWN).err) == ([], "")


def test_schema_2_hides_a_list_whose_label_selector_it_could_not_read(repo, baseline):
    repo.write("a.py", python('api.list_pod_for_all_namespaces(label_selector="app")'))
    repo.run("check", "--write-baseline", "known.json")
    written = baseline.read_text()
    assert "labelSelector=app" in written
    baseline.write_text(
        json.dumps({**json.loads(written.replace("labelSelector=app", "labelSelector={?}")), "schema": 2})
    )
    assert repo.found(*KNOWN) == []

    repo.write("a.py", python(ALL_PODS))
    assert repo.found(*KNOWN) == ["a.py:6 KH104"]


POLLED_IN_TWO_SCOPES = """\
import time
import pykube


def main():
    api = pykube.HTTPClient(pykube.KubeConfig.from_env())
    while True:
        print(list(pykube.Pod.objects(api).filter(namespace=pykube.all)))
        print(list(pykube.Pod.objects(api).filter(namespace="shop")))
        time.sleep(60)


main()
"""


@pytest.mark.parametrize("order", [1, -1])
def test_calls_that_read_alike_keep_their_own_entries_when_the_rate_shifts(repo, order):
    repo.write("a.py", POLLED_IN_TWO_SCOPES)
    repo.run("check", "--write-baseline", "known.json")
    document = json.loads((repo.root / "known.json").read_text())
    assert len({entry["severity"] for entry in document["known"]}) == 2
    repo.write("known.json", json.dumps({**document, "known": document["known"][::order]}))
    repo.write("a.py", POLLED_IN_TWO_SCOPES.replace("sleep(60)", "sleep(70)"))
    assert repo.found(*KNOWN) == []
