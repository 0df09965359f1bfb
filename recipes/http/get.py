"""Fetches one Pod by name, and gives None if there is none. It needs the get verb, which list does not include."""

import requests


def find_pod(session: requests.Session, server: str, namespace: str, name: str) -> dict | None:
    response = session.get(f"{server}/api/v1/namespaces/{namespace}/pods/{name}", timeout=90)
    if response.status_code == 404:
        return None
    response.raise_for_status()
    return response.json()
