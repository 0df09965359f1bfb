"""Reads through a controller-runtime client."""

from collections.abc import Collection, Iterator
from functools import partial
from typing import NamedTuple

from kubeheft._clients.go.client_go.typed import VERBS
from kubeheft._clients.go.controller_runtime.origins import (
    PACKAGE,
    ClientOrigin,
    ReadFrom,
    origins_of,
    source_of,
    uncached_at,
)
from kubeheft._clients.go.shared import reflector
from kubeheft._clients.go.shared.libraries import CONTROLLER_RUNTIME
from kubeheft._clients.go.shared.list_options import FIELDS, read_options, spread
from kubeheft._clients.go.shared.modules import encoding_by_form
from kubeheft._clients.go.shared.selectors import selector_values
from kubeheft._clients.go.shared.targets import Objects, kind_setters, objects_of
from kubeheft._clients.reader import Reader, calls_in, explain, has_several_arguments, place_of
from kubeheft._clients.shared.callers import for_each_caller
from kubeheft._clients.shared.namespaces import extent_of
from kubeheft._clients.shared.options import deciders, is_given, only_text, option_of, options_of
from kubeheft._clients.shared.resources import one_of, part_of
from kubeheft._clients.usage.request import sent_at
from kubeheft._facts import CLIENT_ORIGIN, Mistake, Request
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, root_of
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Built, FunctionValue, Known, Missing, Opaque, Value, Values, is_empty, opaque
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Call, Composite, Name, Operation, is_operation, last_name

GETS_FIRST = ("CreateOrUpdate", "CreateOrPatch")  # of controllerutil
_FUNCTIONAL = {"InNamespace": "namespace", "Limit": "limit", "Continue": "continue_token"}
_SELECTORS = {"MatchingLabels": "label_selector", "HasLabels": "label_selector", "MatchingFields": "field_selector"}
_OWN_FIELDS = {
    "namespace": "Namespace",
    **{name: FIELDS[name] for name in ("limit", "continue_token", "field_selector", "label_selector")},
}


class Read(NamedTuple):
    call: Ref
    source: ReadFrom
    origins: list[ClientOrigin]
    objects: list[Objects]
    target: Ref  # the object or list that is filled
    subresource: str = ""


def find(reader: Reader, file: File) -> Iterator[Request]:
    for call in candidates_in(file, VERBS) if is_used(reader) else ():
        yield from for_each_caller(reader.flow, call, partial(_requests, reader))


def _requests(reader: Reader, call: Ref) -> list[Request]:
    read = read_of(reader, call)
    return [_request(reader, read)] if read else []


def is_used(reader: Reader) -> bool:
    return reader.has_text(PACKAGE.encode())


def candidates_in(file: File, names: Collection[str]) -> list[Ref]:
    may_have_objects = file.has_any(b"k8s.io") or file.has_any(b"/api")
    return [call for call in calls_in(file, names, 2, _may_be_read) if call.receiver] if may_have_objects else []


def _may_be_read(before: bytes, after: bytes) -> bool:
    """Whether the text around a name may be a controller-runtime read. Only client-go's ends in GetOptions{}."""
    return has_several_arguments(before, after) and b", metav1.GetOptions{})" not in after


@remembered
def read_of(reader: Reader, call: Ref) -> Read | None:
    flow, position = reader.flow, 2 if call.name == "Get" else 1
    if not call.receiver or len(call.items) <= position:
        return None
    if call.name in GETS_FIRST:
        is_helper = flow.callee(call).startswith(PACKAGE) and len(call.items) == 4
        return _through(reader, call, origins_of(flow, call.items[1], False), call.items[2]) if is_helper else None
    callees = flow.calls.callees(call)
    is_library = any(isinstance(callee, Opaque) and callee.name.startswith(PACKAGE) for callee in callees)
    if is_library and any("SubResource" in getattr(callee, "name", "") for callee in callees):
        made = (each.at for each in flow.values(call.receiver) if each.at.name == "SubResource")
        part = only_text(tuple(value for each in made for value in flow.argument(each, 0))) or HOLE
        # No cache holds a subresource.
        return Read(call, "live", [], objects_of(flow, call.items[1]), call.items[2], part)
    if call.name == "List" and len(call.items) == 3 and _has_list_last(flow, call):
        position = 2
    target = call.items[position]
    if (
        is_library
        and call.name == "Watch"
        and not any("WithWatch" in getattr(callee, "name", "") for callee in callees)
    ):
        return None
    is_unclear = any(
        getattr(c, "name", "").startswith("?") or (isinstance(c, FunctionValue) and not c.scope.node.receiver)
        for c in callees
    )
    last = call.items[-1].node
    is_of_client_go = last_name(last.type if type(last) is Composite else last).endswith("Options")
    if not is_library and not (is_unclear and not is_of_client_go and objects_of(flow, target)):
        return None
    origins = origins_of(flow, call.receiver, worth_more=call.name == "List")
    if (origins and all(origin.kind == "fake" for origin in origins)) or not (
        is_library or any(o.kind != "unknown" for o in origins)
    ):
        return None
    return _through(reader, call, origins, target)


def _through(reader: Reader, call: Ref, origins: list[ClientOrigin], target: Ref) -> Read:
    objects = objects_of(reader.flow, target)
    sources = {source_of(reader, origin, objects) for origin in origins}
    # No cache can watch.
    source: ReadFrom = "live" if call.name == "Watch" else sources.pop() if len(sources) == 1 else "unknown"
    return Read(call, source, origins, objects, target)


def _has_list_last(flow: Flow, call: Ref) -> bool:
    """Whether a List is written as before v0.2, with its options first."""
    return is_operation(call.items[2].node, "&") and any(kind.endswith("List()") for kind in flow.kinds(call.items[2]))


def _request(reader: Reader, read: Read) -> Request:
    flow, call = reader.flow, read.call
    verb = VERBS[call.name]
    given, mistakes = _options(
        flow, call, call.items[3:] if verb == "get" else [i for i in call.items[1:] if i != read.target]
    )
    namespace = flow.values(call.items[1], "Namespace") if verb == "get" else given["namespace"]
    namespace = (
        tuple(v for origin in read.origins if origin.namespace for v in flow.values(origin.namespace)) or namespace
    )
    given = {
        name: values for name, values in given.items() if name in (("resource_version",) if verb == "get" else FIELDS)
    }
    driver = reflector.driver_of(flow, call, given) if verb != "get" else None
    in_informer = bool(driver and driver.kind == "reflector")
    if read.source == "cache" and option_of(given.get("continue_token", ())).values:
        mistakes = [Mistake("paged-cache", place_of(call))]
    resource = part_of(one_of([objects.resource for objects in read.objects] or [None]), read.subresource)
    forms = {objects.form for objects in read.objects}
    scope, name, opening = extent_of(flow, namespace)
    notes = [(origin.at, CLIENT_ORIGIN) for origin in read.origins[:2] if origin.kind != "unknown"]
    request = Request(
        place=place_of(call),
        library=CONTROLLER_RUNTIME,
        verb=verb,
        source="informer" if in_informer else read.source,
        resource=resource,
        scope="namespace" if verb == "get" and scope == "unknown" else scope,
        namespace=name,
        open_namespace=opening,
        options=options_of(reflector.first_request(given, verb == "watch") if in_informer else given),
        encoding=encoding_by_form(resource, min(forms) if len(forms) == 1 else ""),
        metadata_only=forms == {"metadata"},
        via=explain(call, [*deciders(call, given), *notes]),
        default_limit=in_informer,
        paged=bool(driver),
        mistakes=tuple(mistakes),
        uncached_at=uncached_at(flow, read.origins, read.objects) if read.source == "unknown" else None,
    )
    if request.source != "live" and not request.uncached_at:
        return sent_at(request, call)
    kinds = [] if forms == {"typed"} else [read.target, *(item for each in kind_setters(call) for item in each.items)]
    identity = [
        *kinds,
        *_namespace_parts(flow, call),
        *filter(None, [call.receiver]),
        *(() if len(read.objects) == 1 else [read.target]),
    ]
    return sent_at(request, call, identity, None if verb == "watch" else _holders(read))


def _namespace_parts(flow: Flow, call: Ref) -> Iterator[Ref]:
    """The expressions that name the namespace among the options of a call, or else the call of a helper that does."""
    for argument in call.items[1:]:
        options = [option.at for option in spread(flow, argument) if _is_about_a_namespace(option.at)]
        if not options and _is_about_a_namespace(argument):
            options = [argument]
        for option in options:
            part = next(iter(option.keywords("Namespace")), option)
            yield part.frame.invocation.site if part.frame and part.scope is not call.scope else part


def _is_about_a_namespace(option: Ref) -> bool:
    return "Namespace" in option.strings or any("Namespace" in each for each in option.names)


def _holders(read: Read) -> list[Ref]:
    """The later mentions of the variable that the call fills."""
    variable = root_of(read.target.node)
    if not isinstance(variable, Name):
        return []
    mentions = [
        Ref(name, scope) for scope in read.call.scope.nested() for name in scope.index.names.get(variable.id, ())
    ]
    later = [mention for mention in mentions if mention.node.start >= read.call.node.end]
    is_own = variable.id in read.call.scope.variables and variable.id not in read.call.scope.parameters
    # Filled for the caller, or outside a closure: its uses are not all in sight.
    return later if is_own else [*later, read.call]


def _options(flow: Flow, call: Ref, arguments: list[Ref]) -> tuple[dict[str, Values], list[Mistake]]:
    found: dict[str, list[Value]] = {name: [] for name in ("namespace", *FIELDS)}
    mistakes: list[Mistake] = []
    for argument in arguments:
        is_spread = isinstance(argument.node, Operation) and argument.node.operator == "..."
        for option in spread(flow, argument):
            holder = option.at if is_spread else argument
            parts = _parts(flow, option, holder, mistakes)
            sometimes = is_spread and any(
                c.branch.start <= option.at.node.start < c.branch.end
                and not c.branch.start <= call.node.start < c.branch.end
                for c in conditions(option.at)
            )
            for name, values in parts.items():
                found[name] += (
                    [*values, *([Missing(option.at)] if sometimes and not found[name] else [])]
                    if is_given(values)
                    else ()
                )
    return {name: tuple(values) or (Missing(call),) for name, values in found.items()}, mistakes


def _parts(flow: Flow, option: Value, holder: Ref, mistakes: list[Mistake]) -> dict[str, Values]:
    """What one option sets."""
    at = option.at
    if isinstance(option, Missing) and any(kind.endswith("Options()") for kind in flow.kinds(at)):
        option = Built(at, "ListOptions")
    if is_empty(option):
        return {}
    is_call = isinstance(option, Opaque) and isinstance(at.node, Call) and option.name.startswith(PACKAGE)
    kind = at.name if is_call else getattr(option, "type", "").rpartition(".")[2]
    if is_call and at.receiver and isinstance(at.receiver.node, Call):  # chained, before v0.2
        earlier = (_parts(flow, each, holder, mistakes) for each in flow.values(at.receiver))
        return {name: values for parts in earlier for name, values in parts.items()} | _one_part(
            flow, option, kind, holder, mistakes
        )
    return _one_part(flow, option, kind, holder, mistakes)


def _one_part(flow: Flow, option: Value, kind: str, holder: Ref, mistakes: list[Mistake]) -> dict[str, Values]:
    at = option.at
    if kind in _FUNCTIONAL and at.items:
        return {_FUNCTIONAL[kind]: flow.values(at.items[0])}
    if kind in _SELECTORS:
        spelt = selector_values(flow, (option,))
        return {_SELECTORS[kind]: tuple(v if isinstance(v, Known) and v.value else Known(at, HOLE) for v in spelt)}
    if kind.removesuffix("Selector") in _SELECTORS:
        return {_SELECTORS[kind.removesuffix("Selector")]: selector_values(flow, flow.values(at, "Selector"))}
    if "UnsafeDisableDeepCopy" in getattr(option, "name", kind):
        return {}
    if kind not in ("ListOptions", "GetOptions"):
        return dict.fromkeys(("namespace", *FIELDS), opaque(at, ("?",)))
    raw = flow.values(holder, "Raw")
    parts = read_options(flow, partial(flow.values, holder, "Raw") if is_given(raw) else lambda _: raw)
    own = {name: flow.values(holder, field) for name, field in _OWN_FIELDS.items()}
    # The outer Limit and Continue replace those of Raw, even when they are zero.
    lost = [value for value in parts["limit"] if isinstance(value, Known) and value.value]
    if lost and not is_given(own["limit"]):
        mistakes.append(Mistake("raw-limit", place_of(lost[0].at), "Raw.Limit", "Limit"))
    for name, values in own.items():
        if "selector" not in name:
            parts[name] = values
        elif is_given(values):
            parts[name] = selector_values(flow, values)
    return parts
