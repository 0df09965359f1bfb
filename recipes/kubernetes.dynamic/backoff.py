"""Retries a failed list for as long as it fails, after pauses that double up to 20-40 s and differ between replicas.

It needs the list verb. The same loop serves to open a watch.
"""

import logging
import random
import time

import urllib3
from kubernetes.client.rest import ApiException
from kubernetes.dynamic import DynamicClient, ResourceField


def list_pods_with_backoff(dynamic: DynamicClient, namespace: str) -> list[ResourceField]:
    resource = dynamic.resources.get(api_version="v1", kind="Pod")
    pause = 0.5
    while True:
        try:
            return resource.get(namespace=namespace, _request_timeout=90).items
        except (ApiException, urllib3.exceptions.HTTPError) as error:
            logging.warning("listing Pods: %s", error)
            time.sleep(random.uniform(pause, 2 * pause))
            pause = min(2 * pause, 20)
