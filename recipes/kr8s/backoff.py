"""Retries a failed list for as long as it fails, after pauses that double up to 20-40 s and differ between replicas.

It needs the list verb. The same loop serves to open a watch.
"""

import logging
import random
import time

import httpx
import kr8s
from kr8s.objects import Pod


def list_pods_with_backoff(api: kr8s.Api, namespace: str) -> list[Pod]:
    pause = 0.5
    while True:
        try:
            return list(api.get("pods", namespace=namespace))
        except (kr8s.ServerError, kr8s.APITimeoutError, httpx.HTTPError) as error:
            logging.warning("listing Pods: %s", error)
            time.sleep(random.uniform(pause, 2 * pause))
            pause = min(2 * pause, 20)
