"""What can be wrong with one list in itself. Rules report these, and advice steers clear of them."""

from kubeheft._facts import Informer, Request
from kubeheft._rules.options import never_limited, never_selects
from kubeheft._rules.weight import PricedCall
from kubeheft._server import has_watch_cache, is_proxied, reads_one_object

# A reply is large from this share of the warning threshold. One that spans namespaces grows with the cluster.
LARGE_IN_A_CLUSTER = 0.01
LARGE_IN_A_NAMESPACE = 0.2
_NOT_STORED = ("log", "proxy")  # subresources that a kubelet or a pod answers


def is_lookup(priced: PricedCall) -> bool:
    return reads_one_object(priced.estimate.query)


def is_get(request: Request, priced: PricedCall) -> bool:
    """Whether it is a get of what a list or a cache holds, or the list by name that kr8s sends in its place."""
    if request.resource and request.resource.subresource in _NOT_STORED:
        return False
    return request.verb == "get" or (request.verb == "list" and request.default_limit and is_lookup(priced))


def is_events(fact: Request | Informer) -> bool:
    return not has_watch_cache(fact.resource)


def bypasses_cache(request: Request, priced: PricedCall) -> bool:
    """Whether a list reads many keys from etcd on some target version, and no path asks for the cache."""
    version = request.options.resource_version
    if version.state == "unknown" or "0" in version.values or is_events(request) or is_lookup(priced):
        return False
    # With a resourceVersion the route turns on the limit and the match, so those must be certain too.
    others = request.options.limit.state, request.options.resource_version_match.state
    return bool(priced.etcd_versions) and not (version.values and "unknown" in others)


def is_unbounded(request: Request, priced: PricedCall) -> bool:
    """Whether a list gets a large reply in one piece, from the cache on every target version."""
    if is_proxied(request.resource):
        return False  # such a server ignores a limit
    if priced.etcd_versions or not (never_limited(request.options) and never_selects(request.options)):
        return False
    if request.metadata_only:
        return priced.severity() != "note"
    share = LARGE_IN_A_NAMESPACE if priced.estimate.query.namespace else LARGE_IN_A_CLUSTER
    return priced.cost.returned_bytes * priced.replicas >= share * priced.thresholds.warning


def reads_all_events(request: Request, priced: PricedCall) -> bool:
    return is_events(request) and never_limited(request.options) and not is_lookup(priced)


def is_faulty(request: Request, priced: PricedCall) -> bool:
    return any(fault(request, priced) for fault in (bypasses_cache, is_unbounded, reads_all_events))
