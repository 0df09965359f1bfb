"""Fetches one Pod by name, and gives None if there is none. It needs the get verb, which list does not include."""

from lightkube import ApiError, Client
from lightkube.resources.core_v1 import Pod


def find_pod(client: Client, namespace: str, name: str) -> Pod | None:
    try:
        return client.get(Pod, name, namespace=namespace)
    except ApiError as error:
        if error.status.code == 404:
            return None
        raise
