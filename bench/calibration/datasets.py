"""The objects that are measured. The fit never sees the held-out ones."""

from msgspec import Struct

from lab import objects


class Dataset(Struct, frozen=True):
    plural: str
    body: objects.Body
    count: int


FITTED = {
    "pods": Dataset("pods", objects.pod(), 2_500),
    "services": Dataset("services", objects.service(), 15_000),
    "leases": Dataset("leases", objects.lease(), 25_000),
    "endpoints": Dataset("endpoints", objects.endpoints(), 4_000),
    "replicasets": Dataset("replicasets", objects.replica_set(), 4_000),
    "clusterroles": Dataset("clusterroles", objects.cluster_role(), 4_000),
    "secrets-200B": Dataset("secrets", objects.secret(200), 20_000),
    "secrets-1MB": Dataset("secrets", objects.secret(1_000_000), 50),
    "configmaps-200B": Dataset("configmaps", objects.config_map(200), 25_000),
    "configmaps-20kB": Dataset("configmaps", objects.config_map(20_000, 4), 1_500),
    "custom-pod-shaped": Dataset("widgets", objects.pod(), 2_000),
    "custom-flat": Dataset("knobs", objects.custom_flat(), 15_000),
    "custom-keyed": Dataset("quotas", objects.custom_keyed(), 1_200),
}
HELD_OUT = {
    "deployments": Dataset("deployments", objects.deployment(), 3_000),
    "jobs": Dataset("jobs", objects.job(), 4_000),
    "cronjobs": Dataset("cronjobs", objects.cron_job(), 3_000),
    "nodes": Dataset("nodes", objects.node(), 2_000),
    "endpointslices": Dataset("endpointslices", objects.endpoint_slice(), 7_000),
    "events": Dataset("events", objects.event(), 15_000),
    "controllerrevisions": Dataset("controllerrevisions", objects.controller_revision(), 4_000),
    "ingresses": Dataset("ingresses", objects.ingress(), 8_000),
    "persistentvolumeclaims": Dataset("persistentvolumeclaims", objects.volume_claim(), 12_000),
    "configmaps-200kB": Dataset("configmaps", objects.config_map(200_000, 2), 150),
    "secrets-6kB": Dataset("secrets", objects.secret(6_000, 3), 5_000),
    "custom-certificates": Dataset("certificates", objects.custom_certificate(), 8_000),
    "custom-routes": Dataset("routes", objects.custom_route(), 4_000),
    "custom-workflows": Dataset("workflows", objects.custom_workflow(), 400),
}
DATASETS = FITTED | HELD_OUT
