"""The clusters to assume when the user has measured none."""

from functools import cache

from msgspec.structs import replace

from kubeheft._server.cluster import Cluster, ResourceSize

DEFAULT_PRESET = "large"
PRESETS = {"small": (40, 20), "medium": (400, 50), "large": (4000, 200)}  # nodes, namespaces

# Count in the large cluster, and the mean bytes of one object as JSON and in etcd.
# Here the total JSON size is that of a published 4,000-node cluster; how it splits into count and size is assumed.
_PUBLISHED = {
    "pods": (100_000, 20_000, 10_000),
    "nodes": (4_000, 17_500, 11_000),
    "services": (12_000, 1_920, 1_200),
    "endpointslices.discovery.k8s.io": (12_000, 3_500, 2_000),
    "ciliumendpoints.cilium.io": (100_000, 1_930, 1_930),
    "ciliumnodes.cilium.io": (4_000, 1_650, 1_650),
}
_ASSUMED = {
    "configmaps": (15_000, 8_000, 7_500),
    "endpoints": (12_000, 3_000, 1_800),
    "events": (150_000, 1_200, 750),
    "persistentvolumeclaims": (8_000, 2_000, 1_400),
    "persistentvolumes": (8_000, 2_500, 1_700),
    "secrets": (20_000, 20_000, 15_000),
    "serviceaccounts": (5_000, 700, 450),
    "controllerrevisions.apps": (5_000, 6_000, 5_500),
    "daemonsets.apps": (200, 10_000, 6_500),
    "deployments.apps": (10_000, 10_000, 6_500),
    "replicasets.apps": (40_000, 8_000, 5_000),
    "statefulsets.apps": (1_000, 10_000, 6_500),
    "horizontalpodautoscalers.autoscaling": (3_000, 3_000, 2_000),
    "cronjobs.batch": (1_000, 6_000, 4_000),
    "jobs.batch": (10_000, 7_000, 4_500),
    "certificatesigningrequests.certificates.k8s.io": (1_000, 3_500, 2_600),
    "leases.coordination.k8s.io": (4_500, 900, 550),
    "ingresses.networking.k8s.io": (3_000, 2_000, 1_300),
    "ipaddresses.networking.k8s.io": (12_000, 650, 400),
    "networkpolicies.networking.k8s.io": (2_000, 1_500, 900),
    "poddisruptionbudgets.policy": (3_000, 1_500, 1_000),
    "rolebindings.rbac.authorization.k8s.io": (3_000, 1_000, 650),
    "roles.rbac.authorization.k8s.io": (2_000, 1_200, 750),
    "resourceslices.resource.k8s.io": (1_000, 6_000, 3_500),
    "csinodes.storage.k8s.io": (4_000, 1_200, 800),
    "volumeattachments.storage.k8s.io": (6_000, 1_300, 900),
    "nodes.metrics.k8s.io": (4_000, 900, 900),
    "pods.metrics.k8s.io": (100_000, 700, 700),
}
# These depend on what is installed, not on the cluster's size. The total of the definitions is published.
_FIXED = {
    "customresourcedefinitions.apiextensions.k8s.io": (100, 58_000, 58_000),
    "clusterrolebindings.rbac.authorization.k8s.io": (300, 1_000, 650),
    "clusterroles.rbac.authorization.k8s.io": (300, 1_800, 1_100),
    "storageclasses.storage.k8s.io": (10, 900, 600),
}


@cache
def preset(name: str) -> Cluster:
    nodes, namespaces = PRESETS[name]

    def scaled(count: int, json_bytes: int, stored_bytes: int) -> ResourceSize:
        return ResourceSize(count * nodes // PRESETS["large"][0], json_bytes, stored_bytes)

    collections = {key: scaled(*row) for key, row in (_PUBLISHED | _ASSUMED).items()}
    collections |= {key: ResourceSize(*row) for key, row in _FIXED.items()}
    collections["namespaces"] = ResourceSize(namespaces, 345, 220)
    return Cluster(
        name=name,
        nodes=nodes,
        namespaces=namespaces,
        collections=collections,
        other_built_in=scaled(200, 2_000, 1_300),
        other_custom=scaled(1_000, 4_000, 4_000),
        sized=frozenset({*_PUBLISHED, "namespaces", "customresourcedefinitions.apiextensions.k8s.io"}),
    )


def with_nodes(cluster: Cluster, nodes: int) -> Cluster:
    """The cluster scaled to this many nodes, with as many objects for each node as before."""

    def scaled(collection: ResourceSize) -> ResourceSize:
        count = collection.count * nodes / max(cluster.nodes, 1)
        return replace(collection, count=max(round(count), min(collection.count, 1)))

    fixed = {*_FIXED, "namespaces"}
    return replace(
        cluster,
        nodes=nodes,
        collections={key: each if key in fixed else scaled(each) for key, each in cluster.collections.items()},
        other_built_in=scaled(cluster.other_built_in),
        other_custom=scaled(cluster.other_custom),
    )
