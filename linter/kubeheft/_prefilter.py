"""Tells from a file's bytes whether it may hold Kubernetes or etcd client code. Imports little, to start quickly."""

import os
import re
from contextlib import suppress
from functools import cache
from pathlib import Path

from kubeheft._clients.registry import client_packages


def _marks(language: str, *words: str) -> tuple[bytes, ...]:
    """The words, and the client packages that have none of them in their names."""
    others = (package for package in client_packages(language) if not any(word in package for word in words))
    return tuple(each.encode() for each in (*words, *others))


OC = ('"oc"', "'oc'", "oc get")  # OpenShift's kubectl, whose name is too short to look for alone
_NAMES = _marks("python", "kube", "Kube", "k8s", "etcd", *OC)
_CALLS = (
    *(b"_namespaced_", b"_for_all_namespaces", b"_custom_object", b"_resource_definition", b"_webhook_configuration"),
    *(b"_signing_request", b"label_selector", b"field_selector", b"call_api", b"timeoutSeconds"),
)
_PATHS = re.compile(rb"/(?:pods|configmaps|namespaces/|apis/)")
_LISTS = re.compile(rb"\.list_(?:cluster_|node|namespace|persistent_volume|(?:storage|priority|ingress)_class)")
_GO = _marks("go", "k8s.io/client-go", "controller-runtime", "etcd", "ListOptions", "GetOptions", "Informer")


def may_matter(data: bytes) -> bool:
    """For Python."""
    return any(map(data.__contains__, _NAMES)) or seems_to_call(data)


@cache
def python_may_matter_below(top: str) -> bool:
    """A rough look, which errs on the side of yes."""
    for folder, folders, names in os.walk(top):
        folders[:] = [each for each in folders if each[0] != "." and each not in ("site-packages", "node_modules")]
        for path in (os.path.join(folder, name) for name in names if name.endswith(".py")):
            with suppress(OSError):
                if os.path.isfile(path) and may_matter(Path(path).read_bytes()):
                    return True
    return False


def seems_to_call(data: bytes) -> bool:
    return any(map(data.__contains__, _CALLS)) or bool(_PATHS.search(data) or _LISTS.search(data))


def may_matter_in_go(data: bytes) -> bool:
    return any(map(data.__contains__, _GO))
