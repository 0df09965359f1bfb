"""Fetches one Pod by name, and gives None if there is none. It needs the get verb, which list does not include."""

from kubernetes_asyncio import client
from kubernetes_asyncio.client.rest import ApiException


async def find_pod(core: client.CoreV1Api, namespace: str, name: str) -> client.V1Pod | None:
    try:
        return await core.read_namespaced_pod(name, namespace)
    except ApiException as error:
        if error.status == 404:
            return None
        raise
