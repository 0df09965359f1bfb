"""Builds one DynamicClient at startup and keeps it, so that calls share its discovery and its connections.

It needs the get verb.
"""

from kubernetes import client
from kubernetes.dynamic import DynamicClient, ResourceInstance


class PodReader:
    def __init__(self, configuration: client.Configuration) -> None:
        self._api_client = client.ApiClient(configuration)
        self._pods = DynamicClient(self._api_client).resources.get(api_version="v1", kind="Pod")

    def read(self, namespace: str, name: str) -> ResourceInstance:
        return self._pods.get(name=name, namespace=namespace)

    def close(self) -> None:
        self._api_client.close()
