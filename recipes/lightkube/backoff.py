"""Retries a failed list for as long as it fails, after pauses that double up to 20-40 s and differ between replicas.

It needs lightkube 1.0 or later and the list verb. The same loop serves to open a watch.
"""

import logging
import random
import time

import httpx2
from lightkube import Client
from lightkube.resources.core_v1 import Pod


def list_pods_with_backoff(client: Client, namespace: str) -> list[Pod]:
    pause = 0.5
    while True:
        try:
            return list(client.list(Pod, namespace=namespace))  # Nothing is sent until the result is read.
        except httpx2.HTTPError as error:
            logging.warning("listing Pods: %s", error)
            time.sleep(random.uniform(pause, 2 * pause))
            pause = min(2 * pause, 20)
