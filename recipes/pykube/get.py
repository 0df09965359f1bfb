"""Fetches one Pod by name, and gives None if there is none. It needs the get verb, which list does not include."""

import pykube


def find_pod(api: pykube.HTTPClient, namespace: str, name: str) -> pykube.Pod | None:
    return pykube.Pod.objects(api, namespace=namespace).get_or_none(name=name)
