"""The official client's informer."""

import os
import threading

from kubernetes import client, config
from kubernetes.informer import SharedInformer

config.load_kube_config()
informer = SharedInformer(client.CoreV1Api().list_secret_for_all_namespaces, label_selector="team=platform")
filled = threading.Event()
informer.add_event_handler("ADDED", lambda _secret: filled.set())
informer.start()
assert filled.wait(60)
os._exit(0)  # an orderly exit can abort while the informer thread is still running
