"""Finds Kubernetes clients that repeat discovery or open their own connections. Plain NewForConfig does neither."""

import re
from collections.abc import Iterator

from kubeheft._clients.go.controller_runtime.origins import PACKAGE
from kubeheft._clients.go.shared.libraries import CLIENT_GO, CONTROLLER_RUNTIME
from kubeheft._clients.reader import Reader, built_by, calls_in, place_of
from kubeheft._clients.shared.options import is_given
from kubeheft._facts import Fact, KubeClient
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.values import FunctionValue, Opaque, Value

_DISCOVERS = re.compile(
    r"restmapper\.(GetAPIGroupResources|NewDeferredDiscoveryRESTMapper)$|apiutil\.New(Dynamic|Discovery)RESTMapper$"
)
_ON_DISK = "NewCachedDiscoveryClientForConfig"
_NAMES = (
    "NewWithWatch",
    "GetAPIGroupResources",
    "NewDeferredDiscoveryRESTMapper",
    "NewDynamicRESTMapper",
    "NewDiscoveryRESTMapper",
    "NewDiscoveryClientForConfig",
    "NewDiscoveryClientForConfigOrDie",
)


def find(reader: Reader, file: File) -> Iterator[Fact]:
    flow, data = reader.flow, file.source.data
    if b"k8s.io/c" not in data:
        return
    imports = file.module.imports if file.mentions("New") else ()
    aliases = [entry.alias for entry in imports if entry.module == f"{PACKAGE}/pkg/client"]
    makes_client = any(re.search(rb"%b\.\s*New\(" % re.escape(alias.encode()), data) for alias in aliases)
    dials = reader.uses_any("Dial", "Proxy")
    for call in calls_in(file, [*_NAMES, *(["New"] * makes_client), *(["NewForConfig", "NewForConfigOrDie"] * dials)]):
        name, items = flow.callee(call), call.items
        if call.name == "GetAPIGroupResources" and items and items[0].is_member:
            continue  # on a stored discovery client, this refreshes a shared mapper
        if _DISCOVERS.search(name) and any(each.name == _ON_DISK for each in call.scope.index.calls):
            continue  # every such client reads what an earlier one has stored
        library = CONTROLLER_RUNTIME if name.startswith(PACKAGE) else CLIENT_GO
        is_client = name.startswith(f"{PACKAGE}/pkg/client.New") and len(items) == 2
        if (
            _DISCOVERS.search(name)
            or _asks_for_all_groups(flow, call, name)
            or (is_client and not is_given(flow.values(items[1], "Mapper")))
        ):
            sites = built_by(call, items[:1])
            yield KubeClient(place=place_of(call), library=library, overhead="discovery", sites=sites)
        elif call.name.startswith("NewForConfig") and name and items:
            hooks = [value for field in ("Dial", "Proxy") for value in flow.values(items[0], field)]
            if any(map(_is_hook, hooks)):
                yield KubeClient(
                    place=place_of(call),
                    library=library,
                    overhead="connections",
                    sites=built_by(call, items),
                )


def _is_hook(value: Value) -> bool:
    """Whether a Dial or Proxy is really set, and not a copy of another config's field, which is nil as a rule."""
    if isinstance(value, Opaque):
        return not value.unseen and not value.name.endswith((".Dial", ".Proxy"))
    return isinstance(value, FunctionValue) or "Dialer" in value.at.names


def _asks_for_all_groups(flow: Flow, call: Ref, name: str) -> bool:
    uses = flow.uses.follow(call, nearby=True).ends if "client-go/discovery.New" in name else ()
    return any(use.ref.member_taken.startswith(("ServerGroups", "ServerPreferred")) for use in uses)
