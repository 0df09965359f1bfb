"""The Python libraries as advice may spell them."""

from msgspec.structs import replace

from kubeheft._facts import Library

OFFICIAL = Library(
    "kubernetes",
    "python",
    any_version='resource_version="0"',
    paging="limit= and _continue=",
    field_selector="field_selector=",
    label_selector="label_selector=",
    informer="one list followed by a Watch",
    resume="resource_version= the last one seen",
    bookmarks="allow_watch_bookmarks=True",
)
DYNAMIC = replace(OFFICIAL, name="kubernetes.dynamic", any_version_get='resource_version="0"')
KR8S = Library(
    "kr8s",
    "python",
    field_selector="field_selector=",
    label_selector="label_selector=",
    informer="one list followed by a watch",
    resume="since= the last resourceVersion seen",
)
LIGHTKUBE = Library(
    "lightkube",
    "python",
    paging="chunk_size=",
    field_selector="fields=",
    label_selector="labels=",
    informer="one list followed by client.watch",
    resume="resource_version= the last one seen",
)
PYKUBE = Library(
    "pykube-ng",
    "python",
    field_selector="filter(field_selector=)",
    label_selector="filter(selector=)",
    informer="one list followed by watch()",
    resume="since= the last resourceVersion seen",
)
KOPF = Library(
    "kopf",
    "python",
    paging="settings.watching.chunk_size",
    field_selector="settings.watching.field_selectors",
    label_selector="settings.watching.label_selectors",
)
HTTP = Library(
    "HTTP",
    "python",
    any_version="resourceVersion=0",
    any_version_get="resourceVersion=0",
    paging="the limit and continue parameters",
    field_selector="a fieldSelector parameter",
    label_selector="a labelSelector parameter",
    metadata_only="an Accept header for PartialObjectMetadataList",
    informer="one list followed by watch=true",
    resume="a resourceVersion parameter",
    bookmarks="allowWatchBookmarks=true",
)

# Top-level packages that always mean these libraries, even where a project has a file or folder of the same name.
PACKAGES = (
    "kubernetes",
    "kubernetes_asyncio",
    "openshift",
    "kr8s",
    "lightkube",
    "pykube",
    "kopf",
    "etcd3",
    "aetcd",
    "etcd3gw",
)
