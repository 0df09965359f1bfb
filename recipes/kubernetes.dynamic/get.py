"""Fetches one Pod by name, and gives None if there is none. It needs the get verb, which list does not include."""

from kubernetes.dynamic import DynamicClient, ResourceInstance
from kubernetes.dynamic.exceptions import NotFoundError


def find_pod(dynamic: DynamicClient, namespace: str, name: str) -> ResourceInstance | None:
    resource = dynamic.resources.get(api_version="v1", kind="Pod")
    try:
        return resource.get(name=name, namespace=namespace)
    except NotFoundError:
        return None
