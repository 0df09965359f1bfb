"""Finds many Pods with one list and a dict, in place of a request for each. It needs the list verb.

All are read at one moment, and it pays only when a good part of the namespace is wanted.
"""

import requests


def find_pods(session: requests.Session, server: str, namespace: str, names: list[str]) -> list[dict]:
    response = session.get(f"{server}/api/v1/namespaces/{namespace}/pods", timeout=90)
    response.raise_for_status()
    by_name = {pod["metadata"]["name"]: pod for pod in response.json()["items"]}
    return [by_name[name] for name in names if name in by_name]
