"""Tells from a file's bytes whether it may hold Kubernetes or etcd client code. Imports nothing, to start quickly."""

_LIBRARIES = (b"kubernetes", b"openshift", b"kr8s", b"lightkube", b"pykube", b"kopf", b"etcd")
_CALLS = (
    *(b"_namespaced_", b"_for_all_namespaces", b"_custom_object", b".list_cluster_", b".list_node", b".list_namespace"),
    *(b".list_persistent_volume", b".list_storage_class", b".list_priority_class", b".list_ingress_class"),
    *(b"_resource_definition", b"_webhook_configuration", b"_signing_request", b"label_selector", b"field_selector"),
    *(b"/pods", b"/configmaps", b"/namespaces/", b"/apis/", b"call_api", b"k8s", b"kube", b"Kube"),
)
_GO = (b"k8s.io/client-go", b"controller-runtime", b"etcd", b"ListOptions", b"GetOptions", b"Informer")


def may_matter(data: bytes) -> bool:
    """For Python."""
    return any(word in data for word in _LIBRARIES + _CALLS)


def may_matter_in_go(data: bytes) -> bool:
    return any(word in data for word in _GO)
