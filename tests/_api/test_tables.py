import pytest

from kubeheft._api import PYTHON_METHODS, RESOURCES, PythonMethod, find_resource, selectable_fields


@pytest.mark.parametrize("name", ["pods", "Pod", "pod", "po", "PODS"])
def test_any_name_finds_a_resource(name):
    assert find_resource(name).plural == "pods"


def test_core_group_comes_first():
    assert find_resource("events").group == ""
    assert find_resource("events", "events.k8s.io").group == "events.k8s.io"
    assert find_resource("pods", "metrics.k8s.io") is None
    assert PYTHON_METHODS["list_event_for_all_namespaces"].group == ""


def test_stable_version_comes_first():
    assert find_resource("hpa").versions[:2] == ("v2", "v1")


def test_python_methods():
    assert PYTHON_METHODS["list_namespaced_stateful_set"] == PythonMethod("list", "statefulsets", "apps", True)
    assert PYTHON_METHODS["read_node"] == PythonMethod("get", "nodes", "", False)
    assert PYTHON_METHODS["list_pod_security_policy"].plural == "podsecuritypolicies"
    assert not {"read_namespaced_pod_log", "read_node_status", "list_cluster_custom_object"} & PYTHON_METHODS.keys()


def test_every_resource_can_be_selected_by_name():
    assert all(selectable_fields(resource)["metadata.name"] == 0 for resource in RESOURCES)
