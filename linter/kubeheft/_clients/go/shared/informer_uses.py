"""Which of an informer's objects its handlers, listers and predicates have any use for."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Literal

from kubeheft._clients.reader import calls_in, place_of
from kubeheft._clients.shared.own_node import OWN_NAME, seems_own_node
from kubeheft._clients.usage.interest import (
    acts_on_others,
    compared_with,
    interest_of,
    lets_none_through,
    of_comparison,
    shared_interest,
)
from kubeheft._clients.usage.results import Result
from kubeheft._facts import Interest, Resource
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Built, FunctionValue, Instance, Mode, Opaque, Value
from kubeheft._syntax.tree import Attribute, Branch, Call, Composite, Name, Operation, Return, last_name

_SAME_OBJECTS = {"Lister", "Informer", "TypedInformer", "GetStore", "GetIndexer", "ByNamespace"}
_SEES_NO_OBJECT = re.compile(r"HasSynced\w*|Run\w*|Set\w+|AddIndexers|IsStopped|LastSyncResourceVersion")
_TAKES_HANDLERS = re.compile(r"New(Transforming)?(Indexer)?Informer")
_WATCHES = ("For", "Owns", "Watches")
_OF_A_MANAGER = (*_WATCHES, "IndexField", "Kind", "TypedKind", "GetInformer", "WatchesMetadata")
_OF_NODES = re.compile(r"\.Node(List|Lister|Informer|s)\(\)")
_WHICH_SEE_NEW_OBJECTS = ("AddFunc", "CreateFunc", "UpdateFunc", "OnAdd", "OnUpdate")

# With no interest, it may need any object.
InformerUse = tuple[Literal["handler", "other"], Interest | None]
_ANY: InformerUse = "other", None


def interest_in(flow: Flow, resource: Resource | None, accessors: Sequence[Ref]) -> Interest | None:
    """Which of an informer's objects the code has a use for, or None when nothing shows it."""
    if not resource:
        return None
    is_pods, is_nodes = (resource.group == "" and resource.plural == each for each in ("pods", "nodes"))
    files = list(dict.fromkeys(accessor.scope.file for accessor in accessors))
    # A lister is mostly kept in a struct, whose methods are spread over the package.
    package = [other for folder in sorted({file.folder for file in files}) for other in flow.sources.folders[folder]]
    names: Iterable[Ref] = _pod_nodes(files) if is_pods else ()
    # A manager's client lists from the same cache, wherever it is used.
    readers = flow.sources.files_with("NodeList") if any(each.name in _OF_A_MANAGER for each in accessors) else ()
    if is_nodes and not any(_lists_nodes(flow, file) for file in (*package, *readers)):
        scopes = (s for file in files for word in ("Name", "Get", "GetName") for s in file.scopes_with(word, None))
        names = (name for scope in scopes for name in _node_names(flow, scope))
    own_names = [name for name in names if seems_own_node(flow, name)]
    if both := next(filter(acts_on_others, own_names), None):
        return Interest("all", place_of(both))

    found = [use for accessor in accessors for use in _uses(flow, accessor)]
    uses = [each for each in found if not isinstance(each, Ref)]
    # Listing all pods to pick those of one node is the fault. Listing all nodes means that the others matter too.
    picking = {name.scope.title for name in own_names}
    lists = (use for _, use in uses if use and use.kind == "all")
    if own_names and not any(is_nodes or each.place.function not in picking for each in lists):
        place = place_of(own_names[0])
        return Interest("field" if is_pods else "name", place, "spec.nodeName" * is_pods, is_own_node=True)
    # What handlers have filtered and queued, a worker fetches by its name.
    has_handlers = any(kind == "handler" for kind, _ in uses)
    looked_up = (compared_with(flow, "name", "", each) for each in found if isinstance(each, Ref))
    of_all = next((each for _, each in uses if each and each.kind == "all"), None)
    interests = chain((each for _, each in uses), filter(None, looked_up) if has_handlers else looked_up)
    if not of_all and (narrow := shared_interest(interests)):
        return narrow
    if is_pods and (own := next((name for name in _pod_nodes(package) if OWN_NAME.search(name.name)), None)):
        return Interest("some", place_of(own), "spec.nodeName")
    names = [each for each in found if isinstance(each, Ref)]
    queued = (each for each in names if has_handlers and _is_from_a_queue(flow, each))
    if reader := next(chain(queued, (each for each in accessors if each.name == "For")), None):
        return of_all or Interest("each", place_of(reader))
    # A watch maps each object to those that name it.
    mapped = (each for each in accessors if each.name == "Watches" and any("MapFunc" in name for name in each.names))
    return of_all or next((Interest("named", place_of(each)) for each in chain(names, mapped)), None)


def _is_from_a_queue(flow: Flow, name: Ref) -> bool:
    """Whether a name may be one that a handler has queued, and is not read from a field of some other object."""
    return not all(type(each) is Opaque and each.name.endswith("Name") for each in flow.values(name))


def _uses(flow: Flow, holder: Ref, depth: int = 3) -> Iterator[InformerUse | Ref]:
    """What is done with an informer. For a lookup, that is the name which it asks for."""
    if holder.name in _OF_A_MANAGER:
        yield "handler", _of_watch(flow, holder) if holder.name in _WATCHES else None
        return
    yield from (("handler", _of_handlers(flow, each)) for each in _handlers_given_to(flow, holder))
    trail = flow.uses.follow(holder)
    yield from [_ANY] * (not trail.complete)
    for use in trail.ends:
        method, consumer = use.ref.parent, use.ref.passed_to
        if consumer and depth and re.fullmatch(r"New\w+Lister", consumer.name):
            yield from _uses(flow, consumer, depth - 1)
            continue
        if use.path or not isinstance(method, Attribute):
            yield from [_ANY] * isinstance(method, Call)
            continue
        call = use.ref.to(use.ref.to(method).parent or method)
        name, items = method.name, call.items
        if depth and (name in _SAME_OBJECTS or (len(items) == 1 and name.endswith("s") and name != "AddIndexers")):
            yield from _uses(flow, call, depth - 1)
        elif name.startswith("AddEventHandler") and items:
            yield "handler", _of_handlers(flow, items[0])
        elif name in ("Get", "GetByKey") and items:
            yield items[0]
        elif name == "ByIndex" and len(items) == 2:
            found = compared_with(flow, "field", "spec.nodeName", items[1])
            yield "other", found if found and found.is_own_node else None
        elif not _SEES_NO_OBJECT.fullmatch(name):
            yield "other", _of_list(flow, call) if name == "List" else None


def _handlers_given_to(flow: Flow, constructor: Ref) -> list[Ref]:
    """The handlers of a plain informer, which takes them when it is built."""
    if constructor.name == "NewInformerWithOptions":
        return [each for options in flow.values(constructor.items[0]) for each in options.at.keywords("Handler")]
    return list(constructor.items[3:4]) if _TAKES_HANDLERS.fullmatch(constructor.name) else []


def _of_list(flow: Flow, call: Ref) -> Interest | None:
    for selector in (value.at for item in call.items for value in flow.values(item)):
        sets = (each.at for holder in (*selector.items, selector.receiver) if holder for each in flow.values(holder))
        if found := next(filter(None, (_of_labels(flow, each) for each in sets)), None):
            return found
        if selector.name != "Everything":
            return None
    waste = Result(flow, call, [call], iterable=True).waste()
    tests = (
        Ref(test, call.scope) for test in call.scope.index.all(Operation) if waste and test.start == waste.place.start
    )
    return next(filter(None, (of_comparison(flow, test) for test in tests)), Interest("all", place_of(call)))


def _of_labels(flow: Flow, table: Ref) -> Interest | None:
    pairs = ((table.to(each.key).text.strip('"'), table.to(each.value)) for each in table.entries if each.key)
    return next(filter(None, (compared_with(flow, "label", *each) for each in pairs)), None)


def _of_handlers(flow: Flow, handlers: Ref) -> Interest | None:
    def functions(*fields: str) -> list[Value]:
        return [value for field in fields for value in flow.values(handlers, field) if isinstance(value, FunctionValue)]

    deciding = functions("FilterFunc") or functions(*_WHICH_SEE_NEW_OBJECTS) or functions("DeleteFunc", "OnDelete")
    if reader := next(
        (each.at for each in deciding if type(each) is FunctionValue and _reads_any_object(each.scope)), None
    ):
        return Interest("all", place_of(reader))
    return shared_interest(interest_of(flow, each) for each in deciding if not lets_none_through(each))


def _reads_any_object(handler: Scope) -> bool:
    """Whether a handler reads the spec or status of every object.

    One that only queues a key leaves the choice to a worker.
    """
    index = handler.index
    return (
        not index.attributes.keys().isdisjoint(("Spec", "Status")) and not index.all(Branch) and not index.all(Return)
    )


def _of_watch(flow: Flow, watch: Ref) -> Interest | None:
    """The objects that a controller-runtime builder's For, Owns or Watches keeps, if something shows it."""
    examples = (each.at.node for item in watch.items[:1] for each in flow.evaluate(item, (), Mode.NEARBY))
    if not (kind := next((last_name(each.type) for each in examples if type(each) is Composite), "")):
        return None
    siblings = [watch.to(call) for call in watch.scope.index.calls if call.start == watch.node.start]
    filters = [item for call in siblings if call.name == "WithEventFilter" for item in call.items]
    filters += [item for option in watch.items[1:] if option.name == "WithPredicates" for item in option.items]
    found = next((each for each in (_of_predicate(flow, one) for one in filters) if each and each.kind != "all"), None)
    if not found and watch.name == "For":
        reconcilers = (item for call in siblings if call.name == "Complete" for item in call.items)
        found = shared_interest(
            interest_of(flow, each) for item in reconcilers for each in flow.values(item, "Reconcile")
        )
    # The manager's client lists from the same cache, though mostly by the same label.
    lists = (file for file in flow.sources.files_with(f"{kind}List") if file.has_any(b".List("))
    return None if not found or (found.kind != "label" and any(lists)) else found


def _of_predicate(flow: Flow, predicate: Ref) -> Interest | None:
    def of_value(value: Value) -> Interest | None:
        at = value.at
        if isinstance(value, Built):
            return _of_handlers(flow, at) if at.keywords("UpdateFunc") else None
        if isinstance(value, Instance):
            methods = (
                each for name in ("Create", "Update") for each in flow.members.select([value], (name,), Mode.VALUES)
            )
            return shared_interest(interest_of(flow, each) for each in methods if not lets_none_through(each))
        if at.name == "And":
            return next(filter(None, (_of_predicate(flow, item) for item in at.items if item != predicate)), None)
        if at.name == "LabelSelectorPredicate" and at.items:
            labels = (each.at for each in flow.values(at.items[0], "MatchLabels"))
            return next(filter(None, (_of_labels(flow, each) for each in labels)), None)
        tests = flow.values(at.items[0]) if at.name.endswith("PredicateFuncs") and at.items else ()
        return shared_interest(interest_of(flow, test) for test in tests)

    return shared_interest(map(of_value, flow.values(predicate)))


@remembered
def _lists_nodes(flow: Flow, file: File) -> bool:
    calls = calls_in(file, ("List",))
    kinds = (kind for call in calls for each in (call, *call.items[1:2]) for kind in flow.kinds(each))
    return any(map(_OF_NODES.search, kinds))


def _pod_nodes(files: Sequence[File]) -> Iterator[Ref]:
    scopes = (scope for file in files for scope in file.scopes_with("NodeName", None))
    pairs = (pair for scope in scopes for pair in _compared(scope, "NodeName"))
    return (name for field, name in pairs if "Spec" in field.names)


def _compared(scope: Scope, *members: str) -> Iterator[tuple[Ref, Ref]]:
    """Each of these fields or getters that is compared, with what it is compared with."""
    for test in scope.index.all(Operation):
        if test.operator in ("==", "!=") and len(test.operands) == 2:
            left, right = (Ref(operand, scope) for operand in test.operands)
            pairs = (left, right), (right, left)
            yield from ((one, other) for one, other in pairs if one.name in members and type(one.node) is not Name)


def _node_names(flow: Flow, scope: Scope) -> Iterator[Ref]:
    yield from (name for _, name in _compared(scope, "Name", "GetName"))
    for call in (Ref(node, scope) for node in scope.index.calls if node.name == "Get"):
        if len(call.items) == 1 and re.search(r"\.Nodes\(\)\.Lister\(\)|NodeLister", flow.callee(call)):
            yield call.items[0]
        elif len(call.items) == 3 and any(kind.endswith(".Node()") for kind in flow.kinds(call.items[2])):
            yield from (name for key in flow.values(call.items[1]) for name in key.at.keywords("Name"))
