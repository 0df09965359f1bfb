"""Builds one ApiClient at startup and keeps it, so that calls share its connections and their TLS handshakes.

It needs the get verb. Build, use and close it in one running event loop, as its session belongs to that loop.
"""

from kubernetes_asyncio import client


class PodReader:
    def __init__(self, configuration: client.Configuration) -> None:
        self._api_client = client.ApiClient(configuration)
        self._core = client.CoreV1Api(self._api_client)

    async def read(self, namespace: str, name: str) -> client.V1Pod:
        return await self._core.read_namespaced_pod(name, namespace)

    async def close(self) -> None:
        await self._api_client.close()
