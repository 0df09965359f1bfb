"""The suggestions that follow from how little of a list's result is used."""

import re

from msgspec.structs import replace

from kubeheft._facts import UNSET, Option, Request, Waste
from kubeheft._holes import HOLE
from kubeheft._options import never_limited, never_selects
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.suggestions.lists import metadata_only
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._server import accepted_fields, queries_of

# Nearly all the nodes of a cluster agree on these labels. client-go has constants for them.
_SHARED_BY_NODES = re.compile(r"(beta\.)?kubernetes\.io/(os|arch)|.*\bLabel(OS|Arch)Stable")


def ask_for_what_is_used(facts: PricedFacts, request: Request, waste: Waste) -> Suggestion | None:
    """The step that would end the waste.

    None where the server or the library cannot do the work, or may be doing it already.
    """
    request = replace(request, usage=replace(request.usage, waste=None, reads_only_metadata=False))
    query, library = queries_of(request)[0], request.library
    spans_namespaces = request.scope == "cluster" and (not query.built_in or query.built_in.namespaced)
    match waste.kind:
        case "nothing" | "first" if never_selects(request.options) and never_limited(request.options):
            return _probe(request, "")
        case "count" if never_selects(request.options) and never_limited(request.options):
            return _probe(request, ", and add the reply's remainingItemCount")
        case "count" if not (never_limited(request.options) or request.paged):
            return None
        # With a selector the server does not count what remains.
        case "count" | "metadata" if not request.metadata_only:
            return metadata_only(request)
        case "namespace" if spans_namespaces:
            return Suggestion("list that namespace alone", "select", library, replace(request, scope="namespace"))
        case "name" if not spans_namespaces and not request.options.field_selector.unknown:
            after = replace(request, verb="get")
            changes = "A missing object is then a NotFound error."
            return Suggestion(
                "get the object by its name", "get", library, after, needs="the get verb in RBAC", changes=changes
            )
        case "name":
            return _select(request, "metadata.name")
        case "field" if _is_selectable(facts, request, waste.key):
            return _select(request, waste.key, excludes=waste.excludes)
        case "label" if not _SHARED_BY_NODES.fullmatch(waste.key):
            return _select(request, waste.key, by_label=True, excludes=waste.excludes)
    return None


def _probe(request: Request, then: str) -> Suggestion:
    options = replace(request.options, limit=Option(("1",)), resource_version=UNSET)
    step = "send a limit of 1" + " and no resourceVersion" * bool(request.options.resource_version.values) + then
    return Suggestion(step, "count", request.library, replace(request, options=options))


def _select(request: Request, key: str, by_label: bool = False, excludes: bool = False) -> Suggestion | None:
    options, library = request.options, request.library
    selector = options.label_selector if by_label else options.field_selector
    spelling = library.label_selector if by_label else library.field_selector
    if not spelling or selector.unknown or any(each == HOLE or (key and key in each) for each in selector.values):
        return None
    term = f"{key or HOLE}={HOLE}"
    narrower = Option(tuple(f"{value},{term}" for value in selector.values) or (term,))
    subject = key if key and HOLE not in key else "that label"
    options = replace(options, label_selector=narrower) if by_label else replace(options, field_selector=narrower)
    step = f"let the server select on {subject}, with {spelling}"
    if excludes:
        return Suggestion(step, "select", library, changes="It only saves the objects that the test rules out.")
    return Suggestion(step, "select", library, replace(request, options=options))


def _is_selectable(facts: PricedFacts, request: Request, field: str) -> bool:
    resource, target = request.resource, facts.target
    return resource is not None and all(
        field in accepted_fields(resource, server, target.cluster) for server in target.servers
    )
