import pytest

from tests._execution.shipping import CLIENT, cost, go_file, go_main, workload, write

WRAPPER = go_file(
    CLIENT,
    "func Pods(ns string, options metav1.ListOptions) { cs.CoreV1().Pods(ns).List(context.TODO(), options) }",
    package="shared",
)
GUILTY = 'shared.Pods("", metav1.ListOptions{})'


def callers_in(entry, path):
    return [each["line"] for each in entry["via"] if each["path"] == path]


def assert_unchanged(finding, alone):
    assert [finding[key] for key in ("path", "line", "cost")] == [alone[key] for key in ("path", "line", "cost")]
    assert finding["severity"] == "error"


@pytest.mark.parametrize(
    "innocent",
    [
        '"", metav1.ListOptions{Limit: 1}',
        '"", metav1.ListOptions{ResourceVersion: "0"}',
        '"", metav1.ListOptions{FieldSelector: "metadata.name=a"}',
        '"shop", metav1.ListOptions{}',
    ],
)
def test_one_go_caller_does_not_hide_another(repo, innocent):
    write(repo, {"shared/shared.go": WRAPPER, "main.go": go_main(GUILTY)})
    (alone,) = repo.findings("--select", "KH101", "--kube-version", "1.30")
    repo.write("main.go", go_main(f"shared.Pods({innocent})", GUILTY))
    (finding,) = repo.findings("--select", "KH101", "--kube-version", "1.30")
    assert_unchanged(finding, alone)
    assert callers_in(finding, "main.go") == [6]
    assert sorted(callers_in(each, "main.go") for each in cost(repo)["requests"]) == [[5], [6]]


@pytest.mark.parametrize("innocent", ["limit=1", "resource_version='0'"])
def test_one_python_caller_does_not_hide_another(repo, innocent):
    call = "client.CoreV1Api().list_pod_for_all_namespaces(**options)"
    repo.write("reads.py", f"from kubernetes import client\ndef pods(**options):\n    return {call}\n")
    repo.write("main.py", "from reads import pods\npods()\n")
    (alone,) = repo.findings("--select", "KH101", "--kube-version", "1.30")
    repo.write("main.py", f"from reads import pods\npods({innocent})\npods()\n")
    (finding,) = repo.findings("--select", "KH101", "--kube-version", "1.30")
    assert_unchanged(finding, alone)
    assert callers_in(finding, "main.py") == [3]


def test_callers_that_agree_are_one_request(repo):
    write(repo, {"shared/shared.go": WRAPPER, "main.go": go_main(GUILTY, GUILTY)})
    assert len(cost(repo)["requests"]) == 1


def test_a_fleet_multiplies_only_its_own_callers_request(repo):
    files = {
        "shared/shared.go": WRAPPER,
        "cmd/agent/main.go": go_main('shared.Pods("shop", metav1.ListOptions{Limit: 1})'),
        "cmd/central/main.go": go_main(GUILTY),
        "a.yaml": workload("command: [/agent]"),
    }
    write(repo, files)
    found = [
        (each["scope"], each["options"]["limit"]["state"], each["programs"], each["per_node"])
        for each in cost(repo)["requests"]
    ]
    assert found == [("cluster", "unset", ["central"], None), ("namespace", "set", ["agent"], True)]


NAMESAKE = """\
from kubernetes import client

class Pods:
    def __init__(self, core):
        self.core = core

    def list_pod_for_all_namespaces(self):
        return %s
"""
UNTRACED = "import kubernetes\n\ndef report(api):\n    print(api.list_pod_for_all_namespaces().items)\n"


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("self.core.list_pod_for_all_namespaces()", ["pods.py:8 KH104"]),
        ("self.core.list_pod_for_all_namespaces(limit=500, _continue=self.token)", []),
        ("[]", ["report.py:4 KH104"]),
    ],
)
def test_a_wrapper_with_the_clients_method_name_is_not_the_client(repo, body, found):
    repo.write("pods.py", NAMESAKE % body)
    repo.write("report.py", UNTRACED)
    assert repo.found("--kube-version", "1.34") == found


def test_a_wrapper_is_imported_from_a_root_that_has_an_init_file(repo):
    for name in ("__init__.py", "cluster/__init__.py", "reports/__init__.py"):
        repo.write(name)
    repo.write("cluster/pods.py", NAMESAKE % "self.core.list_pod_for_all_namespaces()")
    repo.write("reports/all.py", "from cluster.pods import Pods\nprint(Pods(None).list_pod_for_all_namespaces())\n")
    assert repo.found() == ["cluster/pods.py:8 KH104"]
