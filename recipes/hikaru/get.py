"""Fetches one Pod by name, and gives None if there is none. It needs the get verb, which list does not include."""

from hikaru.model.rel_1_28 import Pod
from kubernetes.client import ApiClient, ApiException


def find_pod(client: ApiClient, namespace: str, name: str) -> Pod | None:
    try:
        return Pod.readNamespacedPod(name, namespace, client=client).obj
    except ApiException as error:
        if error.status == 404:
            return None
        raise
