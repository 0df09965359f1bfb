"""`kubeheft audit` on the logs of a staged outage."""

import json
import subprocess
import sys
from datetime import UTC, datetime
from pathlib import Path

import pytest

from lab import outage
from lab.cluster import running

POLICY = Path(__file__).parents[2] / "docs" / "audit-policy.yaml"


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    profile = tmp_path_factory.mktemp("outage") / "cluster.toml"
    with running(outage.VERSION, flags=["--vmodule=httplog=3", f"--audit-policy-file={POLICY}"]) as cluster:
        outage.fill(cluster, profile)
        since = datetime.now(UTC).isoformat()
        _, peak = outage.stage(cluster, rounds=1, calm=4)

        def audit(log):
            options = ["--cluster", profile, "--source", ".", "--since", since, "--format", "json"]
            command = [sys.executable, "-m", "kubeheft", "audit", log, *options]
            return json.loads(subprocess.run(command, cwd=outage.FIXTURE, capture_output=True, check=True).stdout)

        yield audit(cluster.folder / "audit.log"), audit(cluster.log), peak


def test_the_heavy_client_comes_first_with_its_line(staged):
    report, _, _ = staged
    first, *others = report["groups"]
    assert (first["user"], first["count"], first["senders"]) == (outage.AGENT, outage.NODES, outage.NODES)
    assert [(each["path"], each["line"], each["confidence"]) for each in first["sources"]] == [
        ("agent/agent.py", 10, "likely")
    ]
    assert {each["user"] for each in others} >= {outage.AUTOSCALER, outage.DASHBOARD, outage.ROUTER}
    assert not any(each["sources"] for each in others)


def test_the_estimated_peak_is_within_a_factor_of_two_of_the_heap(staged):
    report, _, peak = staged
    worst = report["worst_moment"]
    print(f"estimated {worst['peak_bytes']:,}, measured {peak:,}")
    assert worst["in_flight"][0]["user"] == outage.AGENT
    assert peak > 4 * worst["resting_bytes"]
    assert peak / 2 <= worst["peak_bytes"] <= peak * 2


def test_the_servers_own_lines_show_the_same_requests(staged):
    report, from_lines, _ = staged
    counts = {(each["user_agent"], each["url"]): each["count"] for each in from_lines["groups"]}
    assert all(
        counts[each["user_agent"], each["url"]] == each["count"] for each in report["groups"] if each["verb"] == "list"
    )
    assert from_lines["groups"][0]["url"] == report["groups"][0]["url"]
