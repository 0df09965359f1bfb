"""pykube-ng, whose queries are sent when they are read."""

import pykube

api = pykube.HTTPClient(pykube.KubeConfig.from_env())

list(pykube.Pod.objects(api).filter(namespace=pykube.all, selector={"team": "platform"}))
len(pykube.Secret.objects(api).filter(namespace="ns-01"))
pykube.ConfigMap.objects(api, namespace="ns-01").get(name="obj-000001")
