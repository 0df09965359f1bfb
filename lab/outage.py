"""Stages an outage on a real server: three quiet clients, and a node agent that starts on every node at once.

`python -m lab.outage` records the log and the profile in fixtures/outage anew.
"""

import gzip
import runpy
import shutil
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from kubernetes import client, config

from lab import heap, objects
from lab.cluster import RESIDENTS, Cluster, running
from lab.load import load

FIXTURE = Path(__file__).parents[1] / "fixtures" / "outage"
VERSION = "1.30.3"  # the last release on which a consistent list reads etcd
AGENT, AUTOSCALER, DASHBOARD, ROUTER = RESIDENTS
NODES, PODS = 24, 4000
_QUIET = {
    AUTOSCALER: ("/apis/apps/v1/namespaces/ns-01/deployments", 2),
    DASHBOARD: ("/api/v1/pods?labelSelector=app%3Dapp-001&resourceVersion=0", 3),
    ROUTER: ("/api/v1/services?limit=20", 5),
}


def fill(cluster: Cluster, profile: Path) -> None:
    """Loads the cluster, and measures it as a user would."""
    load(cluster, "pods", objects.pod(), PODS)
    load(cluster, "nodes", objects.node(), NODES)
    load(cluster, "deployments", objects.deployment(), 100)
    load(cluster, "services", objects.service(), 50)
    options = ["--kubeconfig", str(cluster.kubeconfig("admin")), "--output", str(profile)]
    subprocess.run([sys.executable, "-m", "kubeheft", "profile", *options], check=True, capture_output=True)
    heap.settle(cluster)


def stage(cluster: Cluster, rounds: int, calm: float) -> tuple[int, int]:
    """Runs the clients, with `calm` seconds before the agents start. Gives the heap at rest and at its peak."""
    agent, over = runpy.run_path(str(FIXTURE / "agent" / "agent.py")), threading.Event()

    def poll(user: str) -> None:
        path, period = _QUIET[user]
        headers = {"Authorization": f"Bearer {cluster.tokens[user]}", "User-Agent": f"{user.rpartition(':')[2]}/1.0"}
        while not over.is_set():
            token = ""
            while (
                token := cluster.http.get(path + f"&continue={token}" * bool(token), headers=headers)
                .json()["metadata"]
                .get("continue")
            ):
                pass
            over.wait(period)

    def run_agent(number: int) -> None:
        connection = config.new_client_from_config(str(kubeconfig))
        connection.set_default_header("X-Forwarded-For", f"10.0.0.{number + 1}")  # the log then has one for each node
        api = client.CoreV1Api(connection)
        for turn in range(rounds):
            time.sleep(15 * bool(turn))
            agent["count_containers"](api, f"node-{number:03}")

    def outage() -> None:
        with ThreadPoolExecutor(len(_QUIET) + NODES) as pool:
            quiet = [pool.submit(poll, user) for user in _QUIET]
            try:
                time.sleep(calm)
                list(pool.map(run_agent, range(NODES)))
                time.sleep(calm / 2)
            finally:
                over.set()
            for each in quiet:
                each.result()

    kubeconfig = cluster.kubeconfig(AGENT)
    return heap.peak_during(cluster, outage)


def main() -> None:
    with running(VERSION) as cluster:
        fill(cluster, FIXTURE / "cluster.toml")
        resting, peak = stage(cluster, rounds=3, calm=20)
        with (
            open(cluster.folder / "audit.log", "rb") as log,
            gzip.GzipFile(FIXTURE / "audit.log.gz", "wb", mtime=0) as out,
        ):
            shutil.copyfileobj(log, out)
    print(f"The heap went from {resting / 1e6:,.0f} MB to {peak / 1e6:,.0f} MB.")


if __name__ == "__main__":
    main()
