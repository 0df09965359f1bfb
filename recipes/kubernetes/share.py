"""Serves several users from one informer, so that the server sends each Pod once.

It needs kubernetes 36 or later and the list and watch verbs.
The users are called in turn on one thread with the same objects, so they must be quick and change none.
"""

import random
import time
from collections.abc import Callable
from functools import partial

from kubernetes import client
from kubernetes.informer import SharedInformer


def share_pods(core: client.CoreV1Api, namespace: str, *users: Callable[[str, client.V1Pod], None]) -> SharedInformer:
    informer = SharedInformer(core.list_namespaced_pod, namespace=namespace)
    # A handler that is added after the start is not told of the Pods that are already there.
    for user in users:
        for change in ("ADDED", "MODIFIED", "DELETED"):
            informer.add_event_handler(change, partial(user, change))
    # The informer reopens a failed watch at once, unless a handler holds it back.
    informer.add_event_handler("ERROR", lambda _error: time.sleep(random.uniform(1, 3)))
    informer.start()
    return informer
