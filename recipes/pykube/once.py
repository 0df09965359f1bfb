"""Finds many Pods with one list and a dict, in place of a request for each. It needs the list verb.

All are read at one moment, and it pays only when a good part of the namespace is wanted.
"""

import pykube


def find_pods(api: pykube.HTTPClient, namespace: str, names: list[str]) -> list[pykube.Pod]:
    by_name = {pod.name: pod for pod in pykube.Pod.objects(api, namespace=namespace)}
    return [by_name[name] for name in names if name in by_name]
