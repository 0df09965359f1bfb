"""The Go libraries, with the words that advice uses for their options, and the constants that they export."""

from msgspec.structs import replace

from kubeheft._facts import Library

CLIENT_GO = Library(
    "client-go",
    "go",
    any_version='ResourceVersion: "0"',
    paging="Limit and Continue, or tools/pager",
    field_selector="a FieldSelector",
    label_selector="a LabelSelector",
    metadata_only="the metadata client",
    informer="a shared informer and its lister",
    resume="the last ResourceVersion seen, or tools/watch.NewRetryWatcher",
    bookmarks="AllowWatchBookmarks: true",
)
REST_CLIENT = replace(CLIENT_GO, name="client-go RESTClient", recipes="client-go")
CONTROLLER_RUNTIME = Library(
    "controller-runtime",
    "go",
    any_version='&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}',
    paging="client.Limit and client.Continue",
    field_selector="client.MatchingFields",
    label_selector="client.MatchingLabels",
    metadata_only="metav1.PartialObjectMetadataList",
    informer="a manager's cached client",
    live_reader="mgr.GetAPIReader()",
    resume="the last ResourceVersion seen, in ListOptions.Raw",
    bookmarks="AllowWatchBookmarks: true in ListOptions.Raw",
)
ETCD = Library("etcd clientv3", "go", recipes="etcd")

META = "k8s.io/apimachinery/pkg/apis/meta/v1"
_CORE = "k8s.io/api/core/v1"
CONSTANTS = {
    **{f"{package}.NamespaceAll": "" for package in (META, _CORE)},
    **{f"{package}.NamespaceDefault": "default" for package in (META, _CORE)},
    **{f"{META}.ResourceVersionMatch{match}": match for match in ("NotOlderThan", "Exact")},
    **{f"{_CORE}.Pod{phase}": phase for phase in ("Pending", "Running", "Succeeded", "Failed")},
    **{f"{_CORE}.Resource{kind}": kind.lower() for kind in ("Pods", "Services", "Secrets", "ConfigMaps")},
    f"{META}.NamespaceSystem": "kube-system",
    f"{META}.ObjectNameField": "metadata.name",
    "sigs.k8s.io/controller-runtime/pkg/cache.AllNamespaces": "",
}
TYPE_PACKAGES = ("k8s.io/apimachinery", "k8s.io/api/")
