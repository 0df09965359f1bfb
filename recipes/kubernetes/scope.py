"""Starts an informer for one app's Pods in one namespace and on one node: keep the limits that fit.

It needs kubernetes 36 or later and the list and watch verbs.
Its cache fills in the background and holds no other Pods, and one that stops matching looks deleted.
"""

import random
import time

from kubernetes import client
from kubernetes.informer import SharedInformer


def start_scoped_informer(core: client.CoreV1Api, namespace: str, node: str, app: str) -> SharedInformer:
    informer = SharedInformer(
        core.list_namespaced_pod,
        namespace=namespace,
        field_selector=f"spec.nodeName={node}",
        label_selector=f"app={app}",
    )
    # The informer reopens a failed watch at once, unless a handler holds it back.
    informer.add_event_handler("ERROR", lambda _error: time.sleep(random.uniform(1, 3)))
    informer.start()
    return informer
