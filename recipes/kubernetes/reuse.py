"""Builds one ApiClient at startup and keeps it, so that calls share its connections and their TLS handshakes.

It needs the get verb. Give the same ApiClient to every API class, as one built without it may open a pool of its own.
"""

from kubernetes import client


class PodReader:
    def __init__(self, configuration: client.Configuration) -> None:
        self._api_client = client.ApiClient(configuration)
        self._core = client.CoreV1Api(self._api_client)

    def read(self, namespace: str, name: str) -> client.V1Pod:
        return self._core.read_namespaced_pod(name, namespace)

    def close(self) -> None:
        self._api_client.close()
