"""Lists with no limit. The tests run it as it is, and as --fix leaves it."""

import os

from kubernetes import client, config


def pods_on_nodes(most):
    core = client.CoreV1Api()
    pods = core.list_pod_for_all_namespaces(watch=False)
    found = []
    for pod in pods.items:
        if pod.spec.node_name < "node-002":
            continue
        found.append((pod.metadata.name, pod.spec.node_name))
        if len(found) == most:
            break
    return found


config.load_kube_config(os.environ["KUBECONFIG"])
print(pods_on_nodes(3))
print(pods_on_nodes(100000))
