"""Recognises a loop that keeps only the objects that a selector could have asked for."""

import re

from kubeheft._clients.reader import place_of
from kubeheft._facts import Waste
from kubeheft._flow.conditions import Condition, split
from kubeheft._flow.scopes import Ref
from kubeheft._syntax.tree import (
    Assign,
    Attribute,
    Branch,
    Call,
    Constant,
    Emit,
    Index,
    Jump,
    Loop,
    Name,
    Node,
    Operation,
    Statement,
    walk,
)

_METADATA = {"name", "namespace", "labels"}


def filter_of(at: Ref) -> Waste | None:
    loop = at.node
    assert isinstance(loop, Loop)
    # What each variable stands for, as a path into the element.
    paths: dict[str, list[str]] = {target.id: [] for target in loop.targets if isinstance(target, Name)}
    position = loop.key.id if isinstance(loop.key, Name) else None
    body = list(loop.body)
    present: dict[str, list[str]] = {}
    lookup: tuple[int, list[str]] | None = None
    while body and isinstance(first := body[0], Assign) and isinstance(first.targets[0], Name) and first.value:
        if (path := _path(at, first.value, paths, position)) is not None:
            paths[first.targets[0].id] = path
        elif not isinstance(first.value, Operation):
            return None
        elif lookup and lookup[0] == first.start:  # the `ok` of `_, ok := labels[key]`
            present[first.targets[0].id] = lookup[1]
        lookup = (first.start, path) if path else None
        del body[0]
    changing = {t.id for node in walk(loop) if isinstance(node, Assign) for t in node.targets if isinstance(t, Name)}
    moving = {*changing, *paths, position}
    holder = at.to(at.parent or loop).parent
    is_searched = isinstance(holder, Operation) and holder.operator in ("in", "not in")
    if is_searched and holder and len(body) == 1 and isinstance(body[0], Emit):
        path = _path(at, body[0].value, paths, position)
        return _waste(at.to(holder), path, True) if path else None
    is_search = isinstance(holder, Call) and holder.name == "any" and len(body) == 1 and isinstance(body[0], Emit)
    for condition in split(body[0].value, True, loop) if is_search and isinstance(body[0], Emit) else _kept(body):
        test = condition.test
        if isinstance(test, Name) and condition.holds and "labels" in present.get(test.id, ()):
            return _waste(at.to(test), present[test.id], True)
        if isinstance(test, Call) and test.name == "Matches" and condition.holds and not _varies(test.callee, moving):
            if any((_path(at, node, paths, position) or [""])[-1] == "labels" for node in walk(*test.items)):
                return Waste("label", place_of(at.to(test)))
        elif isinstance(test, Operation) and test.operator in ("==", "!=") and len(test.operands) == 2:
            for subject, other in (test.operands, test.operands[::-1]):
                path = _path(at, subject, paths, position)
                is_fixed = not _varies(other, moving)
                is_nil = isinstance(other, Constant) and other.value is None
                if (
                    path
                    and is_fixed
                    and not is_nil
                    and (waste := _waste(at.to(test), path, condition.holds == (test.operator == "==")))
                ):
                    return waste
    return None


def _varies(node: Node, moving: set[str | None]) -> bool:
    return any(isinstance(name, Name) and name.id in moving for name in walk(node))


def _kept(body: list[Statement]) -> list[Condition]:
    """What holds for every element that the loop does anything with."""
    found: list[Condition] = []
    for position, statement in enumerate(body):
        if not isinstance(statement, Branch) or len(statement.arms) != 1:
            break
        arm = statement.arms[0]
        if len(arm.body) == 1 and isinstance(arm.body[0], Jump) and arm.body[0].kind == "continue":
            found += split(arm.test, False, statement)
            continue
        if position == len(body) - 1:
            found += [*split(arm.test, True, statement), *_kept(arm.body)]
        break
    return found


def _path(at: Ref, node: Node, paths: dict[str, list[str]], position: str | None) -> list[str] | None:
    step: Node | str
    match node:
        case Name():
            return paths.get(node.id)
        case Index(key=Name() as key) if key.id == position:
            return []
        case Operation(operator="&" | "or", operands=[inner, *_]) | Call(callee=Name(id="string"), items=[inner]):
            return _path(at, inner, paths, position)
        case Attribute():
            base, step = node.base, node.name
        case Index():
            base, step = node.base, node.key
        case Call(callee=Attribute(name="get") as method, items=[step, *_]):
            base = method.base
        case Call(callee=Attribute() as method, items=[]) if method.name.startswith("Get"):
            base, step = method.base, method.name[3:]
        case _:
            return None
    start = _path(at, base, paths, position)
    if start is None:
        return None
    text = step if isinstance(step, str) else str(step.value) if isinstance(step, Constant) else at.to(step).text
    return [*start, text if start[-1:] == ["labels"] else _camel(text)]


def _camel(name: str) -> str:
    if name == "ObjectMeta":
        return "metadata"
    joined = re.sub(r"_([a-z])", lambda letter: letter[1].upper(), name)
    return (joined[:1].lower() + joined[1:]).replace("Ip", "IP").replace("uID", "uid")


def _waste(test: Ref, path: list[str], equal: bool) -> Waste | None:
    path = ["metadata", *path] if path[0] in _METADATA else path
    match path:
        case ["metadata", "name"]:
            return Waste("name", place_of(test)) if equal else None
        case ["metadata", "namespace"]:
            return Waste("namespace", place_of(test)) if equal else None
        case ["metadata", "labels", key]:
            return Waste("label", place_of(test), key)
    return None if path[0] == "metadata" else Waste("field", place_of(test), ".".join(path))
