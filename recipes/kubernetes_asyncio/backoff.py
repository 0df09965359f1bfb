"""Retries a failed list for as long as it fails, after pauses that double up to 20-40 s and differ between replicas.

It needs the list verb. The same loop serves to open a watch.
"""

import asyncio
import logging
import random

import aiohttp
from kubernetes_asyncio import client
from kubernetes_asyncio.client.rest import ApiException


async def list_pods_with_backoff(core: client.CoreV1Api, namespace: str) -> list[client.V1Pod]:
    pause = 0.5
    while True:
        try:
            return (await core.list_namespaced_pod(namespace, _request_timeout=90)).items
        except (ApiException, aiohttp.ClientError, TimeoutError) as error:
            logging.warning("listing Pods: %s", error)
            await asyncio.sleep(random.uniform(pause, 2 * pause))
            pause = min(2 * pause, 20)
