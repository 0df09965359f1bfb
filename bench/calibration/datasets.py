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
    "custom-scripts": Dataset("scripts", objects.custom_scripts(), 2_000),
    "custom-allow-lists": Dataset("allowlists", objects.custom_allow_list(), 3_000),
    "custom-routes-applied": Dataset("routes", objects.applied(objects.custom_route()), 3_000),
    "ingresses-applied": Dataset("ingresses", objects.applied(objects.ingress()), 6_000),
}
HELD_OUT = {
    "statefulsets": Dataset("statefulsets", objects.stateful_set(), 2_500),
    "daemonsets": Dataset("daemonsets", objects.daemon_set(), 2_000),
    "persistentvolumes": Dataset("persistentvolumes", objects.volume(), 10_000),
    "networkpolicies": Dataset("networkpolicies", objects.network_policy(), 12_000),
    "horizontalpodautoscalers": Dataset("horizontalpodautoscalers", objects.autoscaler(), 10_000),
    "rolebindings": Dataset("rolebindings", objects.role_binding(), 18_000),
    "serviceaccounts": Dataset("serviceaccounts", objects.service_account(), 20_000),
    "poddisruptionbudgets": Dataset("poddisruptionbudgets", objects.disruption_budget(), 12_000),
    "csinodes": Dataset("csinodes", objects.csi_node(), 12_000),
    "resourcequotas": Dataset("resourcequotas", objects.resource_quota(), 9_000),
    "custom-address-pools": Dataset("pools", objects.custom_address_pool(), 1_200),
    "custom-alerts": Dataset("alerts", objects.custom_alerts(), 1_500),
    "custom-dashboards": Dataset("dashboards", objects.custom_dashboard(), 800),
    "custom-reports": Dataset("reports", objects.custom_report(), 1_500),
}
DATASETS = FITTED | HELD_OUT
