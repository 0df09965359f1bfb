"""Deletes a collection. Nothing matches the selector, so the objects stay for other programs."""

from kubernetes import client, config

config.load_kube_config()
client.CoreV1Api().delete_collection_namespaced_pod("ns-01", label_selector="app=none")
