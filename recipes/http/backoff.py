"""Retries a failed list for as long as it fails, after pauses that double up to 20-40 s and differ between replicas.

It needs the list verb. The same loop serves to open a watch.
"""

import logging
import random
import time

import requests


def list_pods_with_backoff(session: requests.Session, server: str, namespace: str) -> list[dict]:
    pause = 0.5
    while True:
        try:
            response = session.get(f"{server}/api/v1/namespaces/{namespace}/pods", timeout=90)
            response.raise_for_status()
            return response.json()["items"]
        except requests.RequestException as error:
            logging.warning("listing Pods: %s", error)
            time.sleep(random.uniform(pause, 2 * pause))
            pause = min(2 * pause, 20)
