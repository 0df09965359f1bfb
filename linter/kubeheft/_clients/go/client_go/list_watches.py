"""What a ListerWatcher or a tweak function asks for, for an informer or when the program calls it."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import asdict, astuple, replace

from kubeheft._clients.go.client_go.rest import read_chain
from kubeheft._clients.go.client_go.typed import read_call, request_of
from kubeheft._clients.go.shared import reflector
from kubeheft._clients.go.shared.informer_facts import FIRST_LIST, Feed
from kubeheft._clients.go.shared.list_options import read_options
from kubeheft._clients.go.shared.selectors import selector_values
from kubeheft._clients.go.shared.targets import ClientTarget
from kubeheft._clients.reader import Reader, calls_in, place_of
from kubeheft._clients.shared.callers import for_each_caller
from kubeheft._clients.shared.namespaces import Extent, extent_of, widest
from kubeheft._clients.shared.options import branches_of, either, option_of, options_of, texts_of
from kubeheft._clients.shared.resources import in_short_group, one_of
from kubeheft._clients.usage.request import sent_at
from kubeheft._facts import Fact, Options, Place, Request, Resource, Unresolved
from kubeheft._flow.control.conditions import conditions, emptiness
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.values import (
    AccessPath,
    Built,
    FunctionValue,
    Input,
    Instance,
    Known,
    Mode,
    Opaque,
    Value,
    Values,
    is_empty,
    opaque,
)
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import is_operation, last_name, walk

_MAX_WRAPPERS = 3
_CALLS = (*reflector.LIST_WATCH_METHODS, *reflector.LIST_WATCH_FIELDS)
_LIST_WATCH = re.compile(r"tools/cache\.(\w*ListWatch\w*|\w*ListerWatcher\w*|(Lister|Watcher)(WithContext)?)\(\)$")


def find(reader: Reader, file: File) -> Iterator[Fact]:
    for call in calls_in(file, _CALLS, 1) if file.has_any(b"k8s.io") else ():
        yield from for_each_caller(reader.flow, call, partial(_called_directly, reader))


def _called_directly(reader: Reader, call: Ref) -> Iterator[Fact]:
    flow = reader.flow
    if not call.receiver or len(call.items) > 2 or not any(map(_LIST_WATCH.search, flow.kinds(call.receiver))):
        return
    given = read_options(flow, partial(flow.values, call.items[-1]))
    driver = reflector.driver_of(flow, call, given)
    if driver and driver.kind == "reflector":
        return
    is_watch = call.name.startswith("Watch")
    sent = reflector.first_page(flow, given, driver.pagers) if driver else given
    for feed in feeds_of(reader, call.receiver, (), ()):
        if feed.options is None and not feed.resource:
            yield Unresolved(place_of(call))
            continue
        request = request_of(reader, call, ClientTarget(feed.resource, feed.extent, feed.flavour), sent)
        # Where the feed differs from a reflector's first list, the ListWatch has put in a value of its own.
        fed = asdict(feed.options or FIRST_LIST)
        own = {name: option for name, option in fed.items() if option != getattr(FIRST_LIST, name)}
        options = replace(request.options, **{n: o for n, o in own.items() if not is_watch or "selector" in n})
        request = replace(request, verb="watch" if is_watch else "list", options=options, paged=bool(driver))
        yield sent_at(request, call, [call.receiver], version=given["resource_version"])


def tweaked(flow: Flow, at: Ref, tweaks: Values) -> tuple[Options, Ref | None]:
    """The options of the first list after any of the tweaks, and the write that resets the version of watches."""

    def after(tweak: Value, field: str) -> Values:
        if isinstance(tweak, FunctionValue) and len(parameters := tweak.scope.node.parameters) == 1:
            options = Variable(tweak.scope, parameters[0].name)
            values = flow.variables.at_exit(options, tweak.closure, (field,), Mode.VALUES)
            return tuple(_as_appended(value) for value in values if not _guards_against_nil(value, options))
        if is_empty(tweak) or "Selector" not in field:
            return (Input(at, path=(field,)),)
        return opaque(at, (field,))

    def field(name: str) -> Values:
        return tuple(value for tweak in tweaks for value in after(tweak, name)) or (Input(at, path=(name,)),)

    given = read_options(flow, field)
    is_replaced = reflector.drops_options(given)
    version_reset = given["resource_version"][0] if is_replaced else reflector.overwritten_version(given)
    return options_of(reflector.first_request(given, is_watch=False)), version_reset.at if version_reset else None


def _as_appended(value: Value) -> Value:
    """A tweak that adds to a selector adds to an empty one."""
    first = next(each for each in walk(value.at.node) if not is_operation(each, "+"))
    if type(value) is Known and last_name(first) in ("FieldSelector", "LabelSelector"):
        return Known(value.at, str(value.value).removeprefix(HOLE))
    return value


def _guards_against_nil(value: Value, options: Variable) -> bool:
    """Whether it only arises when a tweak is given no options, which never happens."""
    tested = map(emptiness, conditions(value.at))
    return any(is_nil and getattr(subject, "id", "") == options.name for subject, is_nil in tested)


def feeds_of(reader: Reader, ref: Ref, path: AccessPath, kinds: Sequence[Resource | None]) -> list[Feed]:
    """What a ListerWatcher asks for, as one feed for each resource. `kinds` are those of the example object."""
    branches: dict[Feed, tuple[Place, ...]] = {}
    for value in reader.flow.values(ref, *path):
        for feed in _feeds_from(reader, value, ref, path, _MAX_WRAPPERS):
            branches[feed] = () if feed in branches else branches_of(value)
    found = list(branches)
    resources: list[Resource | None] = [kind for kind in dict.fromkeys(kinds) if kind]
    feeds = []
    for resource in resources or [one_of(feed.resource for feed in found)]:
        own = [feed for feed in found if not (resource and feed.resource) or feed.resource.plural == resource.plural]
        own = own or found  # one ListWatch may serve them all, and then names only the heaviest
        options = _one_of([(feed.options, branches[feed]) for feed in own])
        extent = widest(feed.extent for feed in own)
        version_reset = next((feed.version_reset for feed in own if feed.version_reset), None)
        feeds.append(Feed(resource, extent, options, version_reset, own[0].flavour if own else "typed"))
    return feeds


def _one_of(given: list[tuple[Options | None, tuple[Place, ...]]]) -> Options | None:
    """The options of ListWatches that agree, or that are each made on a branch which a run may decide."""
    known = [(astuple(options), places) for options, places in given if options]
    if not known or len(known) < len(given):
        return None
    distinct = dict(known)
    if len(distinct) > 1 and not all(distinct.values()):
        return None
    fields, branches = zip(*known, strict=True)
    return Options(*(either(list(zip(each, branches, strict=True))) for each in zip(*fields, strict=True)))


def _feeds(reader: Reader, ref: Ref, path: AccessPath, depth: int) -> Iterator[Feed]:
    for value in reader.flow.values(ref, *path):
        yield from _feeds_from(reader, value, ref, path, depth)


def _feeds_from(reader: Reader, value: Value, ref: Ref, path: AccessPath, depth: int) -> Iterator[Feed]:
    flow = reader.flow
    at, items = value.at, value.at.items
    if isinstance(value, Opaque) and at.name.endswith("ListWatchFromClient") and len(items) == 4:
        resource = one_of([in_short_group(text, None) for text in texts_of(flow.values(items[1]))] or [None])
        is_filtered = "Filtered" in at.name
        options, version_reset = tweaked(flow, at, flow.values(items[3]) if is_filtered else ())
        if not is_filtered:
            options = replace(options, field_selector=option_of(selector_values(flow, flow.values(items[3]))))
        yield Feed(resource, extent_of(flow, flow.values(items[2])), options, version_reset)
    elif isinstance(value, Opaque) and at.name.startswith("ToListWatcher") and items and depth:
        yield from _feeds(reader, items[0], (), depth - 1)
    elif isinstance(value, Built | Instance):
        fields = ("ListFunc", "ListWithContextFunc") if isinstance(value, Built) else ("List", "ListWithContext")
        functions = [f for field in fields for f in flow.values(ref, *path, field) if isinstance(f, FunctionValue)]
        yield from (feed for function in dict.fromkeys(functions) for feed in _listed_by(reader, function, depth))
        if isinstance(value, Instance) and depth:
            embedded = (name for name, _ in flow.types.bases(value.scope))
            yield from (feed for name in embedded for feed in _feeds(reader, ref, (*path, name), depth - 1))


def _listed_by(reader: Reader, function: FunctionValue, depth: int) -> Iterator[Feed]:
    calls = [Ref(call, scope, function.closure) for scope in function.scope.nested() for call in scope.index.calls]
    for call in calls:
        facts = read_call(reader, call) if call.name == "List" and call.receiver else read_chain(reader, call)
        requests = [fact for fact in facts if isinstance(fact, Request) and fact.verb == "list"]
        for request in (request for request in requests if request.resource or len(call.items) > 1):
            flavour = "metadata" if request.metadata_only else "typed" if request.encoding == "protobuf" else "dynamic"
            extent = Extent(request.scope, request.namespace, request.open_namespace)
            yield Feed(request.resource, extent, request.options, None, flavour)
        if not requests and depth and call.receiver and call.name in ("List", "ListWithContext"):
            yield from _feeds(reader, call.receiver, (), depth - 1)
