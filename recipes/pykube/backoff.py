"""Retries a failed list for as long as it fails, after pauses that double up to 20-40 s and differ between replicas.

It needs the list verb. The same loop serves to open a watch.
"""

import logging
import random
import time

import pykube
import requests


def list_pods_with_backoff(api: pykube.HTTPClient, namespace: str) -> list[pykube.Pod]:
    pause = 0.5
    while True:
        try:
            return list(pykube.Pod.objects(api, namespace=namespace))  # Nothing is sent until the query is read.
        except (pykube.PyKubeError, requests.RequestException) as error:
            logging.warning("listing Pods: %s", error)
            time.sleep(random.uniform(pause, 2 * pause))
            pause = min(2 * pause, 20)
