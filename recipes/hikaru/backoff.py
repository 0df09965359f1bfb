"""Retries a failed list for as long as it fails, after pauses that double up to 20-40 s and differ between replicas.

It needs the list verb. The same loop serves to open a watch.
"""

import logging
import random
import time

import urllib3
from hikaru.model.rel_1_28 import Pod, PodList
from kubernetes.client import ApiClient, ApiException


def list_pods_with_backoff(client: ApiClient, namespace: str) -> list[Pod]:
    pause = 0.5
    while True:
        try:
            return PodList.listNamespacedPod(namespace, client=client).obj.items
        except (ApiException, urllib3.exceptions.HTTPError) as error:
            logging.warning("listing Pods: %s", error)
            time.sleep(random.uniform(pause, 2 * pause))
            pause = min(2 * pause, 20)
