"""Each run sees the disk as it is then, and reads files as people save them."""

from pathlib import Path

import pytest

from kubeheft._project.workspace import Workspace

SCRIPT = 'import kubernetes\n\nif __name__ == "__main__":\n    print(api.list_pod_for_all_namespaces())\n'
MANIFEST = """# déjà vu
apiVersion: apps/v1
kind: %s
metadata: {name: agent}
spec: {template: {spec: {containers: [{name: agent, image: agent, command: [python, agent.py]}]}}}
"""


def workloads(repo):
    programs = repo.run("cost", "--format", "json").json["programs"]
    return [workload["kind"] for program in programs for workload in program["workloads"]]


def test_a_second_run_in_one_process_sees_every_change(repo):
    repo.write("agent.py", SCRIPT)
    repo.write("agent.yaml", MANIFEST % "Deployment")
    assert (repo.found(), workloads(repo)) == (["agent.py:4 KH104"], ["Deployment"])
    repo.write("agent.py", f"\n{SCRIPT}")
    repo.write("agent.yaml", MANIFEST % "DaemonSet")
    repo.write("other.py", SCRIPT)
    assert "DaemonSet" in workloads(repo)
    assert repo.found("--select", "KH101") == ["agent.py:5 KH101", "other.py:4 KH101"]
    repo.write(".gitignore", "other.py\n")
    assert repo.found("--select", "KH101") == ["agent.py:5 KH101"]


def test_unsaved_text_stays_in_its_own_view(repo):
    path, workspace = str(repo.write("a.py", "saved")), Workspace()
    assert workspace.with_unsaved({Path("a.py"): b"edited"}).source(path) == b"edited"
    assert workspace.source(path) == b"saved"
    assert workspace.with_unsaved({Path("a.py"): b"again"}).source(path) == b"again"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "latin-1"])
def test_settings_and_manifests_in_any_usual_encoding(repo, encoding):
    mark = "\ufeff" if encoding == "utf-16-be" else ""
    repo.write("agent.py", SCRIPT)
    repo.write("café/old.py", SCRIPT)
    repo.write("agent.yaml", (mark + MANIFEST % "DaemonSet").encode(encoding))
    repo.write("kubeheft.toml", f'{mark}exclude = ["café"]\r\n'.encode(encoding))
    assert (repo.found("--select", "KH101"), workloads(repo)) == (["agent.py:4 KH101"], ["DaemonSet"])
