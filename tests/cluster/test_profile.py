"""`kubeheft profile` on a loaded cluster, as a user who has the shipped ClusterRole."""

import json
import subprocess
import sys
import time
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import fmean

import pytest
import yaml

from kubeheft._server import load_target, parse_url
from lab import objects
from lab.cluster import running, wait_until
from lab.load import load

RBAC = "/apis/rbac.authorization.k8s.io/v1"
ROLE = Path(__file__).parents[2] / "docs/profile-clusterrole.yaml"


@pytest.fixture(scope="module")
def loaded(version):
    """The cluster, and what was put in it. The first namespace's pods are unlike the rest."""
    with running(version) as cluster:
        contents = {
            "pods": [
                load(cluster, "pods", objects.pod(0), 300, namespaces=[0], tag="few"),
                load(cluster, "pods", objects.pod(60), 900, namespaces=range(1, 60)),
            ],
            "nodes": [load(cluster, "nodes", objects.node(), 250)],
            "events": [load(cluster, "events", objects.event(), 700)],
            "secrets": [load(cluster, "secrets", objects.secret(900_000), 12)],
            "deployments.apps": [load(cluster, "deployments", objects.deployment(), 7)],
            "widgets.lab.example.com": [load(cluster, "widgets", objects.custom_certificate(), 400)],
        }
        role = yaml.safe_load(ROLE.read_text())
        grant(cluster, role["metadata"]["name"], role["rules"])
        yield cluster, contents


def grant(cluster, name, rules):
    cluster.create(f"{RBAC}/clusterroles", {"metadata": {"name": name}, "rules": rules})
    binding = {"roleRef": {"kind": "ClusterRole", "name": name}, "subjects": [{"kind": "User", "name": "profiler"}]}
    cluster.create(f"{RBAC}/clusterrolebindings", {"metadata": {"name": name}, **binding})
    rule = rules[0]
    attributes = {"verb": rule["verbs"][0], "group": rule["apiGroups"][0], "resource": rule["resources"][0]}
    review = {"spec": {"user": "profiler", "resourceAttributes": attributes}}
    reviews = "/apis/authorization.k8s.io/v1/subjectaccessreviews"
    wait_until(lambda: cluster.create(reviews, review)["status"]["allowed"], "the role to apply")


def profile(cluster, path, user, *flags):
    start = len(cluster.audit_events())
    command = [sys.executable, "-m", "kubeheft", "profile", "--kubeconfig", cluster.kubeconfig(user), "--output", path]
    done = subprocess.run([*command, *flags], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return tomllib.loads(path.read_text()), done.stderr, cluster.audit_events()[start:]


def test_counts_are_exact_and_sizes_close(loaded, tmp_path):
    cluster, contents = loaded
    written, _, _ = profile(cluster, tmp_path / "cluster.toml", "client", "--sample-secrets")
    for key, parts in contents.items():
        entry, counts = written["resources"][key], [part.count for part in parts]
        if key != "events":  # the server may add its own
            assert entry["count"] == sum(counts)
        assert entry["json_bytes"] == pytest.approx(fmean([part.json_bytes for part in parts], counts), rel=0.2), key
        assert entry["stored_bytes"] == pytest.approx(fmean([part.stored_bytes for part in parts], counts), rel=0.2), (
            key
        )
    for key in ("pods", "nodes", "widgets.lab.example.com"):
        whole = cluster.get(contents[key][0].path)["items"]
        metadata = fmean(len(json.dumps(each["metadata"], separators=(",", ":"))) for each in whole)
        assert written["resources"][key]["shape"]["metadata_bytes"] == pytest.approx(metadata, rel=0.2), key
    assert written["resources"]["pods"]["shape"]["containers"] == 2
    assert written["resources"]["jobs.batch"] == {"count": 0}
    assert written["resources"]["events"]["count"] == len(cluster.get("/api/v1/events")["items"])
    assert (written["nodes"], written["namespaces"]) == (250, len(cluster.get("/api/v1/namespaces")["items"]))
    assert load_target(cluster=str(tmp_path / "cluster.toml")).versions == (f"1.{cluster.minor}",)
    assert not any(name in (tmp_path / "cluster.toml").read_text() for name in ("obj-", "ns-0", "127.0.0.1"))


def test_it_only_reads_small_pages(loaded, tmp_path):
    cluster, _ = loaded
    written, _, events = profile(cluster, tmp_path / "cluster.toml", "client")
    received = [event for event in events if event["stage"] == "RequestReceived"]
    assert {event["verb"] for event in received} == {"get", "list"}
    lists = [parse_url(event["requestURI"]) for event in received if event["verb"] == "list"]
    assert all(0 < int(each.limit) <= 50 and not each.resource_version for each in lists)
    assert [each.limit for each in lists if each.resource.plural == "secrets"] == ["1"]
    assert written["resources"]["secrets"] == {"count": 12}


def test_the_shipped_role_covers_all_but_secrets_and_custom_resources(loaded, tmp_path):
    cluster, _ = loaded
    written, said, _ = profile(cluster, tmp_path / "cluster.toml", "profiler")
    assert "skipped (forbidden): secrets, widgets.lab.example.com\n" in said
    assert "secrets" not in written["resources"]
    assert written["resources"]["pods"]["count"] == 1200


def test_watching_measures_a_known_rate_and_names_what_is_forbidden(loaded, tmp_path):
    cluster, _ = loaded
    grant(cluster, "watcher", [{"apiGroups": [""], "resources": ["nodes", "pods"], "verbs": ["watch"]}])
    with ThreadPoolExecutor() as pool:
        run = pool.submit(profile, cluster, tmp_path / "cluster.toml", "profiler", "--watch-seconds", "5")
        start, writes = time.monotonic(), 0
        while not run.done():  # ten writes a second
            writes += 1
            time.sleep(max(0, start + writes / 10 - time.monotonic()))
            patch = {"metadata": {"labels": {"team": str(writes)}}}
            headers = {"Content-Type": "application/merge-patch+json"}
            cluster.http.patch("/api/v1/nodes/obj-000000", json=patch, headers=headers).raise_for_status()
    written, said, _ = run.result()
    rates = {
        key: entry["changes_per_hour"] for key, entry in written["resources"].items() if "changes_per_hour" in entry
    }
    # No pod changed, where the assumed rate would have brought about seven changes.
    assert rates == pytest.approx({"nodes": 10 * 3600 / 250, "pods": 3600 / 5 / 1200}, rel=0.2)
    assert "deployments.apps" in said.partition("could not watch (forbidden): ")[2]
    assert load_target(cluster=str(tmp_path / "cluster.toml")).cluster.collections["nodes"].changes_per_hour


def test_wrong_credentials_leave_the_profile_whole(loaded, tmp_path):
    cluster, _ = loaded
    config = json.loads(cluster.kubeconfig("client").read_text())
    config["users"][0]["user"]["token"] = "wrong"
    (tmp_path / "config").write_text(json.dumps(config))
    (tmp_path / "kubeheft-cluster.toml").write_text("nodes = 3\n")
    command = [sys.executable, "-m", "kubeheft", "profile", "--kubeconfig", "config"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (2, f"error: {cluster.url} does not accept the kubeconfig's credentials\n")
    assert (tmp_path / "kubeheft-cluster.toml").read_text() == "nodes = 3\n"
