"""Finds many Pods with one list and a dict, in place of a request for each. It needs the list verb.

All are read at one moment, and it pays only when a good part of the namespace is wanted.
"""

import kr8s
from kr8s.objects import Pod


def find_pods(api: kr8s.Api, namespace: str, names: list[str]) -> list[Pod]:
    by_name = {pod.name: pod for pod in api.get("pods", namespace=namespace)}
    return [by_name[name] for name in names if name in by_name]
