"""lightkube, which pages when asked."""

from lightkube import Client
from lightkube.resources.apps_v1 import Deployment
from lightkube.resources.core_v1 import ConfigMap, Pod, Secret

client = Client()

list(client.list(Pod, namespace="*", fields={"spec.nodeName": "node-001"}))
list(client.list(Secret, namespace="*", chunk_size=20))
list(client.list(Deployment, labels={"team": "platform"}))
client.get(ConfigMap, "obj-000001", namespace="ns-01")
