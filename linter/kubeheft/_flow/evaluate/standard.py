"""What the two standard libraries do with values, where following them matters."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from kubeheft._flow.evaluate.operations import concatenate, join, merge, percent_format, spellings
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref
from kubeheft._flow.index.writes import step_of
from kubeheft._flow.values import (
    AccessPath,
    Built,
    FunctionValue,
    Instance,
    Known,
    Missing,
    Mode,
    Opaque,
    TypeValue,
    Value,
    Values,
    Wildcard,
    is_empty,
    opaque,
)
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Call, Composite, Comprehension, Emit, Name, Operation, walk

if TYPE_CHECKING:
    from kubeheft._flow.flow import Flow

# Durations are counted in seconds.
CONSTANTS = {"time.Millisecond": 0.001, "time.Second": 1, "time.Minute": 60, "time.Hour": 3600}

# Functions that give back one of their arguments, as far as flow cares, with its position.
PASS_THROUGH = {
    **dict.fromkeys(("string", "int", "int32", "int64", "float64", "time.Duration", "strconv.Itoa"), 0),
    **dict.fromkeys(("maps.Clone", "slices.Clone", "k8s.io/utils/ptr.To", "github.com/samber/lo.Must"), 0),
    **dict.fromkeys(("float", "str", "list", "tuple", "set", "sorted", "reversed", "iter", "vars"), 0),
    **dict.fromkeys(("copy.copy", "copy.deepcopy", "contextlib.closing", "asyncio.wait_for", "asyncio.run"), 0),
    **dict.fromkeys(("k8s.io/client-go/informers.SharedInformerFactory", "k8s.io/client-go/kubernetes.Interface"), 0),
    "typing.cast": 1,
}
# Methods of bases for reconcilers, which give what that of their manager gives.
_SAME_AS = {
    f"github.com/redhat-cop/operator-utils/pkg/{base}().GetClient": "sigs.k8s.io/controller-runtime.Manager().GetClient"
    for base in ("util.ReconcilerBase", "util/lockedresourcecontroller.EnforcingReconciler")
}
COPYING_METHODS = {"copy", "DeepCopy", "DeepCopyObject"}

# Functions that call one of their arguments with those after it, by their last name, with its position.
RUNS_ARGUMENT = {"to_thread": 0, "run_in_executor": 1, "run_sync": 0, "submit": 0, "run_in_threadpool": 0, "spawn": 0}
# Functions that give back a function that calls their first argument.
WRAPS_ARGUMENT = {"partial", "sync_to_async", "asyncify"}

_BRACE_FIELD = re.compile(r"(?<!\{)\{(\w*)(?:[!:.\[][^{}]*)?\}")
_LIST_FLAG = re.compile(r"String(Slice|Array)")
_MAP_READS = {"get", "pop", "setdefault", "Load", "items", "values", "keys"}


def library_name(flow: Flow, call: Ref, types: Mode) -> str:
    """The qualified name of the library function that a call means, or an empty string."""
    return _library_among(flow.calls.callees(call, types))


def is_of_a_dependency(flow: Flow, call: Ref) -> bool:
    """Whether it calls a library other than the standard one."""
    callee = flow.callee(call)
    if flow.language.name == "go":
        return "." in callee.partition("/")[0] and "/" in callee
    package, dot, _ = callee.partition(".")
    return bool(dot) and package.isidentifier() and package not in sys.stdlib_module_names


def _library_among(callees: Values) -> str:
    for callee in callees:
        if isinstance(callee, Opaque):
            return callee.name
    return ""


def standard_result(flow: Flow, call: Ref, callees: Values, path: AccessPath, mode: Mode) -> Iterable[Value] | None:
    """What a call of a known standard function or method returns, or None for any other call."""
    # A dict has no entry named `get`, so such a method means nothing at all.
    if not (name := _library_among(callees)) and not all(map(is_empty, callees)):
        return None
    node, items = call.node, call.items
    assert isinstance(node, Call)
    if PASS_THROUGH.get(name, len(items)) < len(items):
        return flow.evaluate(items[PASS_THROUGH[name]], path, mode)
    if name in _SAME_AS:
        return opaque(call, path, f"{_SAME_AS[name]}()")
    if node.name in WRAPS_ARGUMENT and items:
        wrapped = flow.evaluate(items[0], (), mode)
        return [
            replace(v, applied=(*v.applied, Arguments(call, 1))) if isinstance(v, FunctionValue) else v for v in wrapped
        ]
    if (position := RUNS_ARGUMENT.get(node.name, len(items))) < len(items):
        return _run(flow, call, position, path, mode)
    match name, items:
        case "append", [_, *_] if path:
            return (*flow.evaluate(items[0], path, mode), *flow.containers.elements(items[1:], call, path, mode))
        case "append", [first, *_]:
            return flow.evaluate(first, (), mode) if mode.is_types else (Built(call),)
        case "dict" | "collections.OrderedDict", _:
            return _dict(flow, call, items, path, mode)
        case "collections.defaultdict", [factory, *initial] if path:
            made = [v for v in flow.evaluate(factory, (), mode) if isinstance(v, FunctionValue)]
            defaults = [v for f in made for v in flow.calls.returned(f.scope, f.closure, path[1:], mode)]
            return [*defaults, *_dict(flow, call, initial, path, mode)]
        case "getattr", [owner, attribute, *default]:
            names = spellings(flow.evaluate(attribute, (), mode.for_parts))
            found = [
                v for n in names for v in (opaque(call, path) if HOLE in n else flow.evaluate(owner, (n, *path), mode))
            ]
            return [
                *(found if path else flow.members.as_whole(tuple(found))),
                *(v for d in default for v in flow.evaluate(d, path, mode)),
            ]
        case "type", [_, inherited, attributes]:
            stated = flow.evaluate(attributes, path, mode) if path else ()
            if stated and not any(isinstance(value, Missing) for value in stated):
                return stated
            return [replace(v, at=call) for v in flow.evaluate(inherited, (Wildcard.EACH, *path), mode)]
        case "dataclasses.field" | "pydantic.Field", _ if given := (*items[:1], *call.keywords("default")):
            return flow.evaluate(given[0], path, mode)
        # A file of controller-runtime's only fills in addresses, timeouts and the like.
        case "sigs.k8s.io/controller-runtime.Options().AndFrom", _ if call.receiver and path[:1] == (0,):
            return flow.evaluate(call.receiver, path[1:], mode)
        case "dataclasses.field" | "pydantic.Field", _ if factories := call.keywords("default_factory"):
            kinds = (
                each for each in flow.evaluate(factories[0], (), mode) if type(each) is Opaque and "." in each.name
            )
            return [part for each in kinds for part in opaque(call, path, f"{each.name}()")] or None
        case "next", [source, *_]:
            return flow.evaluate(source, (Wildcard.EACH, *path), mode)
        case "enumerate", [source, *_] if path[1:2] == (1,):
            return flow.evaluate(source, (Wildcard.EACH, *path[2:]), mode)
        case "super", _:
            owners = [scope for scope in call.scope.enclosing() if scope.declares][:1]
            bases = [base for owner in owners for _, base in flow.types.bases(owner)]
            parents = [
                Instance(b.at, b.scope, True)
                if isinstance(b, TypeValue)
                else Opaque(b.at, f"{getattr(b, 'name', '?')}()")
                for b in bases
            ]
            return flow.members.select(parents, path, mode)
    if (receiver := call.receiver) and (found_in_map := _from_map(flow, call, receiver, path, mode)) is not None:
        return found_in_map
    return None if path or mode.is_types else _text(flow, call, name, mode.for_parts)


def _run(flow: Flow, call: Ref, position: int, path: AccessPath, mode: Mode) -> Values:
    found: list[Value] = []
    for target in flow.evaluate(call.items[position], (), mode.for_callees):
        if isinstance(target, FunctionValue):
            found += flow.calls.returned(
                target.scope, flow.calls.enter(target, call, (Arguments(call, position + 1),)), path, mode
            )
        elif isinstance(target, Opaque):
            found += opaque(call, path, f"{target.name}()")
    return tuple(found)


def _dict(flow: Flow, call: Ref, copied: list[Ref], path: AccessPath, mode: Mode) -> Values:
    assert isinstance(call.node, Call)
    if not path:
        return (Built(call),)
    own = flow.containers.entries(call, call.node.entries, path, mode)
    if not copied or (isinstance(path[0], str) and not any(isinstance(value, Missing) for value in own)):
        return own
    return (*(value for value in own if not isinstance(value, Missing)), *merge(flow, copied[:1], path, mode))


def _from_map(flow: Flow, call: Ref, receiver: Ref, path: AccessPath, mode: Mode) -> Values | None:
    name, items = call.name, call.items
    if name in COPYING_METHODS and not items:
        return flow.evaluate(receiver, path, mode)
    if name not in _MAP_READS:
        return None
    if name == "Load" and items:
        return flow.evaluate(receiver, (Wildcard.ITEM, *path[1:]), mode) if path[:1] == (0,) else None
    if not any(isinstance(value, Built) for value in flow.evaluate(receiver, (), mode.for_callees)):
        return None
    if name in ("items", "values", "keys"):
        is_key, rest = (path[1:2] == (0,), path[2:]) if name == "items" else (name == "keys", path[1:])
        return (
            flow.evaluate(receiver, (Wildcard.KEY if is_key else Wildcard.ITEM, *rest), mode)
            if path
            else (Built(call),)
        )
    found = flow.evaluate(receiver, (step_of(items[0].node) if items else Wildcard.ITEM, *path), mode)
    if len(items) == 2 and any(isinstance(value, Missing | Opaque) for value in found):
        return (*(value for value in found if not isinstance(value, Missing)), *flow.evaluate(items[1], path, mode))
    return found


def _text(flow: Flow, call: Ref, name: str, mode: Mode) -> Values | None:
    items, receiver = call.items, call.receiver
    if name == "fmt.Sprintf" and items:
        return percent_format(flow, call, items[0], items[1:], mode)
    if name == "strings.Join" and len(items) == 2:
        return _join(flow, call, items[1], items[0], mode)
    if name in ("os.path.join", "posixpath.join", "path.Join", "urllib.parse.urljoin") and items:
        return join(call, ["/"], ([spellings(flow.evaluate(item, (), mode))] for item in items))
    if not receiver or call.name not in ("format", "join", "lower", "strip", "rstrip", "lstrip"):
        return None
    subjects = flow.evaluate(receiver, (), mode)
    texts = [value.value for value in subjects if isinstance(value, Known) and isinstance(value.value, str)]
    if not texts:
        return None
    if call.name == "join":
        return _join(flow, call, receiver, items[0], mode) if items else None
    if call.name == "format":
        changed = [value for text in texts for value in _brace_format(flow, call, text, mode)]
    else:
        characters = items[0].strings[:1] if items and call.name != "lower" else []
        changed = [Known(call, getattr(text, call.name)(*characters)) for text in texts]
    return (*changed, *(opaque(call) if len(texts) < len(subjects) else ()))


def _join(flow: Flow, call: Ref, separator: Ref, joined: Ref, mode: Mode) -> Values:
    """The strings made from a literal list or dict, as it is or through a comprehension with no filter."""
    source, element, names = joined, None, list[str]()
    if isinstance(joined.node, Comprehension):
        loop = joined.node.loop
        if not loop.over or not isinstance(loop.body[0], Emit):
            return opaque(call)
        source, element = joined.to(loop.over), joined.to(loop.body[0].value)
        names = [each.id for each in walk(*loop.targets) if isinstance(each, Name)]
    is_pairs = source.name == "items" and bool(source.receiver)
    source = (is_pairs and source.receiver) or source
    lists = flow.evaluate(source, (), mode)
    flags = tuple(each for each in lists if type(each) is Opaque and _LIST_FLAG.search(each.at.name))
    if flags and not element and all(each in flags or type(each) in (Built, Missing) for each in lists):
        return flags  # the text of the flag again, in place of the list that it was bound to
    literals = [value.at for value in lists]
    written = {v for literal in literals for v in flow.evaluate(literal, (Wildcard.ITEM,), mode)}
    is_changed = not written.issuperset(flow.evaluate(source, (Wildcard.ITEM,), mode))
    between, found = spellings(flow.evaluate(separator, (), mode)), list[Value]()
    for literal in literals:
        pairs = [[literal.to(e.key), literal.to(e.value)] for e in literal.entries if e.key and is_pairs]
        rows = pairs or [[item] for item in literal.elements]
        is_of_tuples = bool(rows) and len(names) > len(rows[0])
        if (
            is_changed
            or is_of_tuples
            or not rows
            or len(rows) < len(literal.entries)
            or not isinstance(literal.node, Composite)
        ):
            found += opaque(call)
            continue
        parts = (_pieces(flow, element or row[0], dict(zip(names, row, strict=False)), mode) for row in rows)
        found += join(call, between, parts)
    return tuple(dict.fromkeys(found)) or opaque(call)


def _pieces(flow: Flow, text: Ref, bound: dict[str, Ref], mode: Mode) -> list[list[str]]:
    """The spellings of each piece of a string, in the round of a loop that gives its variables these values."""
    node = text.node
    if bound and isinstance(node, Operation) and node.operator in ("+", "str"):
        return [piece for operand in node.operands for piece in _pieces(flow, text.to(operand), bound, mode)]
    if isinstance(node, Name) and node.id in bound:
        return [spellings(flow.evaluate(bound[node.id], (), mode))]
    is_of_round = any(isinstance(each, Name) and each.id in bound for each in walk(node))
    return [[HOLE] if is_of_round else spellings(flow.evaluate(text, (), mode))]


def _brace_format(flow: Flow, call: Ref, template: str, mode: Mode) -> Values:
    first, *rest = _BRACE_FIELD.split(template)
    pieces = [[first]]
    for count, (field, literal) in enumerate(zip(rest[::2], rest[1::2], strict=True)):
        position = int(field) if field.isdecimal() else None if field else count
        pieces += [
            spellings(flow.calls.argument(Invocation((Arguments(call),)), position, field or None, (), mode)),
            [literal],
        ]
    return concatenate(call, pieces)
