"""Fetches one Pod by name, and gives None if there is none. It needs the get verb, which list does not include."""

import kr8s
from kr8s.objects import Pod


def find_pod(api: kr8s.Api, namespace: str, name: str) -> Pod | None:
    pod = Pod(name, namespace=namespace, api=api)
    try:
        pod.refresh()  # Pod.get would list by name, again and again while the Pod is missing.
    except kr8s.NotFoundError:
        return None
    return pod
