"""The lists that a write makes on its way, to find the objects that it changes."""

from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._api import find_resource
from kubeheft._clients.shared.resources import is_cluster_scoped
from kubeheft._facts import Option, Request, Usage, Via

_DELETION_PAGE = Option(("10000",))  # deleteCollectionPageSize, in the generic store of kube-apiserver


def before_a_write(request: Request) -> Request:
    """The list, with no repeats: a write cannot keep its result or share it, which is all that their advice asks."""
    if is_cluster_scoped(request.resource):
        request = replace(request, scope="cluster", namespace=None)
    return replace(request, usage=Usage(feeds_write=True))


def listed_to_delete(deletion: Request) -> Iterator[Request]:
    """The list that the server makes for the deletion of a collection, which passes all its options on."""
    resource = deletion.resource
    known = find_resource(resource.plural, resource.group) if resource and resource.group is not None else None
    if known and known.namespaced:
        if deletion.scope == "cluster":
            return  # the server has no route that deletes across namespaces
        deletion = replace(deletion, scope="namespace")
    reason = Via(deletion.place, "the server lists the objects, to delete each of them")
    # With a limit of the caller's it stops after one page, which is how code deletes in batches.
    listing = replace(before_a_write(deletion), open_namespace=None, via=(reason, *deletion.via), paged=None)
    if listing.options.limit.state == "unset" and listing.options.resource_version.value != "0":  # "0" is never paged
        options = replace(listing.options, limit=_DELETION_PAGE)
        listing = replace(listing, options=options, paged=True, default_limit=True)
    yield listing
