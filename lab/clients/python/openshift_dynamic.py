"""The dynamic client of openshift, where `get` is a list unless it has a name."""

from kubernetes import config
from openshift.dynamic import DynamicClient

dynamic = DynamicClient(config.new_client_from_config())
pods = dynamic.resources.get(api_version="v1", kind="Pod")

pods.get(field_selector="status.phase=Running")
pods.get(name="obj-000001", namespace="ns-01")
dynamic.resources.get(api_version="lab.example.com/v1", kind="Widget").get(namespace="ns-01", resource_version="0")
