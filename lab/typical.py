"""A typical object of each built-in kind, by plural. Kinds of which a new server has good examples are left out."""

from base64 import b64encode

from lab import objects
from lab.objects import Body

_POD = objects.deployment()["spec"]["template"]
_RULE = {"apiGroups": [""], "apiVersions": ["v1"], "operations": ["CREATE", "UPDATE"], "resources": ["pods"]}
_HOOK = {
    "clientConfig": {"service": {"name": "hooks", "namespace": "ns-00", "path": "/check"}},
    "rules": [_RULE | {"apiGroups": ["example.com"]}],
    "sideEffects": "None",
    "admissionReviewVersions": ["v1"],
}
_WEBHOOKS = {"webhooks": [{"name": f"check-{n}.example.com", **_HOOK} for n in range(3)]}
_CLAIM = {"devices": {"requests": [{"name": "gpu", "exactly": {"deviceClassName": "gpu.example.com"}}]}}
_DISK = {"type": "ssd", "iops": "3000", "encrypted": "true"}
_REQUEST = b"""-----BEGIN CERTIFICATE REQUEST-----
MIGPMEMCAQAwEDEOMAwGA1UEAwwFYWdlbnQwKjAFBgMrZXADIQD9nWbuvhbG1898
apxYAtC5DoNcMb4u06hKCdCFTvwdtKAAMAUGAytlcANBALJAviQ4zxmggkS6Z9pT
jPWOTV5u1J4AwsDbXFL/9VBQes+qNMl+evZjfcFv1tBMPxjMlW+h1Pse5lo6vUFc
xAg=
-----END CERTIFICATE REQUEST-----
"""


def _node() -> Body:
    """With the labels and annotations that a cloud and its agents add."""
    labels = {f"node.example.com/property-{n}": f"value-{n}" for n in range(20)}
    annotations = {f"agent.example.com/state-{n}": "x" * 40 for n in range(5)}
    return {"metadata": {"labels": labels, "annotations": annotations}, **objects.node()}


def _definition() -> Body:
    field = {"type": "string", "description": "What this field is for, and which values it may take. " * 3}
    section = {"type": "object", "properties": {f"field{n}": field for n in range(10)}}
    schema = {"type": "object", "properties": {f"section{n}": section for n in range(25)}}
    version = {"name": "v1", "served": True, "storage": True, "schema": {"openAPIV3Schema": schema}}
    names = {"plural": "things", "kind": "Thing"}
    spec = {"group": "example.com", "scope": "Namespaced", "names": names, "versions": [version]}
    return {"metadata": {"name": "things.example.com"}, "spec": spec}


def _resource_slice() -> Body:
    attributes = {"model": {"string": "large"}, "index": {"int": 1}, "driverVersion": {"version": "1.2.3"}}
    device = {"attributes": attributes, "capacity": {"memory": {"value": "80Gi"}}}
    pool = {"name": objects.NODE, "resourceSliceCount": 1}
    devices = [{"name": f"gpu-{n}", **device} for n in range(8)]
    return {"spec": {"driver": "gpu.example.com", "nodeName": objects.NODE, "pool": pool, "devices": devices}}


TYPICAL: dict[str, Body] = {
    "configmaps": objects.config_map(8_000, 2),
    "endpoints": objects.endpoints(),
    "events": objects.event(),
    "limitranges": {"spec": {"limits": [{"type": "Container", "default": {"cpu": "1", "memory": "1Gi"}}]}},
    "nodes": _node(),
    "persistentvolumeclaims": objects.volume_claim(),
    "persistentvolumes": objects.volume(),
    "pods": objects.pod(),
    "podtemplates": {"template": _POD},
    "replicationcontrollers": {"spec": {"template": _POD}},
    "resourcequotas": objects.resource_quota(),
    "secrets": objects.secret(15_000, 2),
    "serviceaccounts": objects.service_account(),
    "services": objects.service(),
    "mutatingwebhookconfigurations": _WEBHOOKS,
    "validatingwebhookconfigurations": _WEBHOOKS,
    "validatingadmissionpolicies": {
        "spec": {
            "matchConstraints": {"resourceRules": [_RULE]},
            "validations": [{"expression": f"size(object.spec.containers) < {n + 10}"} for n in range(3)],
        }
    },
    "validatingadmissionpolicybindings": {"spec": {"policyName": "limits", "validationActions": ["Audit"]}},
    "customresourcedefinitions": _definition(),
    "controllerrevisions": objects.controller_revision(),
    "daemonsets": objects.daemon_set(),
    "deployments": objects.deployment(),
    "replicasets": objects.replica_set(),
    "statefulsets": objects.stateful_set(),
    "horizontalpodautoscalers": objects.autoscaler(),
    "cronjobs": objects.cron_job(),
    "jobs": objects.job(),
    "certificatesigningrequests": {
        "spec": {"request": b64encode(_REQUEST).decode(), "signerName": "example.com/agents", "usages": ["client auth"]}
    },
    "leases": objects.lease(),
    "endpointslices": objects.endpoint_slice(),
    "ingressclasses": {"spec": {"controller": "example.com/edge"}},
    "ingresses": objects.ingress(),
    "networkpolicies": objects.network_policy(),
    "runtimeclasses": {"handler": "sandbox"},
    "poddisruptionbudgets": objects.disruption_budget(),
    "deviceclasses": {"spec": {"selectors": [{"cel": {"expression": "device.driver == 'gpu.example.com'"}}]}},
    "resourceclaims": {"spec": _CLAIM},
    "resourceclaimtemplates": {"spec": {"spec": _CLAIM}},
    "resourceslices": _resource_slice(),
    "csidrivers": {"spec": {"podInfoOnMount": True}},
    "csinodes": objects.csi_node(),
    "csistoragecapacities": {"storageClassName": "fast", "capacity": "1Ti", "nodeTopology": {"matchLabels": _DISK}},
    "storageclasses": {"provisioner": "disk.example.com", "parameters": _DISK},
    "volumeattachments": {
        "spec": {"attacher": "disk.example.com", "nodeName": objects.NODE, "source": {"persistentVolumeName": "data"}},
        "status": {"attached": True, "attachmentMetadata": {"devicePath": "/dev/xvdb"}},
    },
    "volumeattributesclasses": {"driverName": "disk.example.com", "parameters": _DISK},
}
