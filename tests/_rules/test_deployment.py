import re

import pytest

from tests._execution.shipping import go_main, informing, listing, programs, write
from tests.samples import SAVINGS, daemon_set

BUDGET = "--select", "KH5", "--apiserver-memory", "16Gi", "--kube-version", "1.30"
OWN = "serviceAccountName: own"


def pace(amount, key="updateStrategy"):
    return f"{key}: {{rollingUpdate: {{maxUnavailable: {amount}, maxSurge: 0}}}}"


HASTY = daemon_set("/agent", spec=pace("50%"))
BOTH = ["a.yaml:2 KH501", "a.yaml:2 KH502"]


@pytest.fixture(autouse=True)
def agent(repo):
    write(repo, {"cmd/agent/main.go": go_main(*informing("Services")), "a.yaml": HASTY})


@pytest.mark.parametrize(
    ("kind", "spec", "flags"),
    [
        ("DaemonSet", pace("%s"), ()),
        ("DaemonSet", pace("%s"), ("--apiservers", "3")),
        ("DaemonSet", pace("%s"), ("--kube-version", ">=1.29,<1.32", "--nodes", "3500")),
        ("Deployment", "replicas: 3000\n  " + pace("%s", "strategy"), ()),
        ("Job", "parallelism: %s", ()),
    ],
)
def test_the_advised_pace_fits_and_one_more_does_not(repo, kind, spec, flags):
    def found(amount):
        repo.write("a.yaml", daemon_set("/agent", kind=kind, spec=spec % amount, pod=OWN))
        return repo.findings(*BUDGET, *flags)

    (finding,) = found(3000)
    advised = int(re.search(r"(?:maxUnavailable|parallelism): (\d+)", finding["advice"])[1])
    assert found(advised) == []
    assert [(each["code"], each["severity"]) for each in found(advised + 1)] == [("KH501", "error")]
    assert programs(repo, *BUDGET[2:], *flags)["agent"]["may_start_together"] == advised


def test_the_budget_is_a_setting_too_and_the_flag_wins(repo):
    assert repo.found("--select", "KH501") == []
    repo.write("kubeheft.toml", 'apiserver-memory = "16Gi"\n')
    assert repo.found("--select", "KH501") == ["a.yaml:2 KH501"]
    assert repo.found("--select", "KH501", "--apiserver-memory", "100Ti") == []


def test_no_pace_is_advised_for_a_server_that_is_too_small_at_rest(repo):
    (finding,) = repo.findings("--select", "KH501", "--apiserver-memory", "100Mi")
    assert "--nodes" in finding["advice"]
    assert "maxUnavailable" not in finding["advice"]


@pytest.mark.parametrize(
    ("files", "count"),
    [
        ({"a.yaml": daemon_set("/agent", pod="serviceAccountName: default")}, 1),
        ({"a.yaml": daemon_set("/agent", pod=OWN)}, 0),
        ({"a.yaml": daemon_set("/agent", pod="serviceAccountName: {{ account }}")}, 0),
        ({"a.yaml": daemon_set("/agent", kind="Deployment")}, 0),
        ({"cmd/agent/main.go": go_main(listing("Services", '"shop"', "Limit: 1"))}, 0),
        ({"kubeheft.toml": "[programs.agent]\nreplicas = 2\n"}, 0),
    ],
    ids=["named default", "own", "filled in later", "central", "light", "stated replicas"],
)
def test_the_default_account_matters_for_a_heavy_agent(repo, files, count):
    write(repo, files)
    assert len(repo.findings("--select", "KH502")) == count


NO_TOKEN = "automountServiceAccountToken: false"


@pytest.mark.parametrize(
    ("pod", "account", "count"),
    [
        (NO_TOKEN, "", 0),
        ("", f"metadata: {{name: default}}\n{NO_TOKEN}", 0),
        ("", f"metadata: {{name: other}}\n{NO_TOKEN}", 1),
        ("automountServiceAccountToken: true", f"metadata: {{name: default}}\n{NO_TOKEN}", 1),
        (
            "volumes: [{projected: {sources: [{serviceAccountToken: {}}]}}]",
            f"metadata: {{name: default}}\n{NO_TOKEN}",
            1,
        ),
    ],
    ids=["pod", "account", "another account", "the pod wins", "projected"],
)
def test_a_pod_with_no_token_is_not_the_default_account(repo, pod, account, count):
    write(
        repo, {"a.yaml": daemon_set("/agent", pod=pod), "b.yaml": f"apiVersion: v1\nkind: ServiceAccount\n{account}\n"}
    )
    assert len(repo.findings("--select", "KH502")) == count


def test_a_workload_of_two_programs_is_judged_on_their_sum(repo):
    alone = programs(repo, *BUDGET[2:])["agent"]["may_start_together"]
    repo.write("cmd/side/main.go", go_main(*informing("Services")))
    side = "        - {name: side, image: a, command: [/side]}\n"
    repo.write("a.yaml", daemon_set("/agent", spec=pace(alone)) + side)
    assert [(each["code"], each["programs"]) for each in repo.findings(*BUDGET)] == [
        ("KH501", ["agent", "side"]),
        ("KH502", ["agent", "side"]),
    ]


def test_overrides_for_part_of_the_code_do_not_repeat_or_drop_a_finding(repo):
    repo.write("tool/main.go", go_main(listing("Nodes")))
    repo.write("kubeheft.toml", '[[overrides]]\npaths = ["tool"]\nignore = ["KH101"]\n')
    assert repo.found(*BUDGET) == BOTH


@pytest.mark.parametrize(
    ("old", "new", "left"),
    [
        ("kind:", "# kubeheft: ignore[KH501] it is paced by hand\nkind:", ["KH502"]),
        ("DaemonSet", "DaemonSet # kubeheft: ignore[KH502] it's alone there", ["KH501"]),
        ("apiVersion", "# kubeheft: ignore-file[KH5] a demo\napiVersion", []),
        ("kind:", "a: '# kubeheft: ignore[KH5] no comment'\nkind:", ["KH501", "KH502"]),
        ("spec:", "# kubeheft: ignore[KH5] too far down\nspec:", ["KH501", "KH502"]),
    ],
)
def test_a_comment_in_the_manifest_suppresses(repo, old, new, left):
    repo.write("a.yaml", HASTY.replace(old, new, 1))
    assert [each["code"] for each in repo.findings(*BUDGET)] == left


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_a_comment_suppresses_however_saved(repo, save):
    repo.write("a.yaml", save(HASTY.replace("kind:", "# kubeheft: ignore[KH501] café\nkind:")))
    assert repo.found(*BUDGET) == ["a.yaml:3 KH502"]
    assert "kind: DaemonSet" in repo.run("check", *BUDGET).out


def test_a_comment_is_not_called_unused_in_a_run_with_no_budget(repo):
    repo.write("a.yaml", HASTY.replace("kind:", "# kubeheft: ignore[KH501] it is paced by hand\nkind:"))
    report = repo.run("check", "--format", "json").json
    assert "KH502" in [each["code"] for each in report["findings"]]
    assert report["suppression_notes"] == []


def test_a_baseline_holds_them_as_lines_move_or_are_renamed_but_not_another_workload(repo):
    repo.run("check", *BUDGET, "--write-baseline", "known.json")
    repo.write("a.yaml", f"# moved\n{HASTY}")
    assert repo.found(*BUDGET, "--baseline", "known.json") == []
    repo.write("a.yaml", HASTY.replace("name: agent", "name: other"))
    assert repo.found(*BUDGET, "--baseline", "known.json") == []
    repo.write("b.yaml", HASTY.replace("name: agent", "name: third").replace("/agent", "/tool"))
    repo.write("tool/main.go", go_main(*informing("Services")))
    assert len(repo.found(*BUDGET, "--baseline", "known.json")) == len(BOTH)


def test_a_baseline_drops_them_once_fixed_but_not_after_a_partial_run(repo):
    def recorded(*paths):
        repo.run("check", *paths, *BUDGET, "--write-baseline", "known.json")
        return re.findall(r"KH\d+", (repo.root / "known.json").read_text())

    repo.write("tool/main.go", go_main(listing("Nodes")))
    assert recorded() == recorded("tool") == ["KH501", "KH502"]
    repo.write("a.yaml", daemon_set("/agent"))
    assert recorded() == ["KH502"]
    repo.write("a.yaml", daemon_set("/agent", pod=OWN))
    assert recorded() == []


def test_sarif_and_github_point_at_the_manifest(repo):
    results = repo.run("check", *BUDGET, "--format", "sarif").json["runs"][0]["results"]
    places = [(each["locations"][0]["physicalLocation"], each["ruleId"]) for each in results]
    assert [f"{at['artifactLocation']['uri']}:{at['region']['startLine']} {code}" for at, code in places] == BOTH
    annotations = repo.run("check", *BUDGET, "--format", "github").out
    found = re.findall(r"^::(\w+) file=a\.yaml,line=2,.*?(KH\d+)", annotations, re.M)
    assert found == [("error", "KH501"), ("warning", "KH502")]


def test_a_lighter_way_to_ship_a_program_does_not_hide_a_heavier(repo):
    source = go_main('namespace := flag.String("namespace", "", "")', listing("Pods", "*namespace"))
    narrow = daemon_set("/agent, --namespace=a", name="narrow", pod=OWN)
    write(repo, {"cmd/agent/main.go": source, "a.yaml": narrow, "deploy/b.yaml": daemon_set("/agent", pod=OWN)})
    assert repo.found("--select", "KH501", "--apiserver-memory", "12Gi") == ["deploy/b.yaml:2 KH501"]
