"""hikaru: class methods, an object's own read, and a paging loop."""

from hikaru.model.rel_1_28 import ConfigMap, CSIDriverList, DeploymentList, EventList, Namespace, PodList, SecretList
from kubernetes import config

config.load_kube_config()

PodList.listPodForAllNamespaces(field_selector="spec.nodeName=node-001", resource_version="0")
DeploymentList.listNamespacedDeployment("ns-01", label_selector="team=platform", limit=5)
CSIDriverList.listCSIDriver()
EventList.listNamespacedEvent("ns-01", field_selector="regarding.kind=Node")
Namespace.readNamespace("ns-01")
ConfigMap().read("obj-000001", "ns-01")

token = None
while True:
    page = SecretList.listSecretForAllNamespaces(limit=20, continue_=token).obj
    if not (token := page.metadata.continue_):
        break
