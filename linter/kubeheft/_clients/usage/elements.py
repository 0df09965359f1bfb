"""Reads which part of a list's element an expression stands for, in the API's own spelling."""

import re

from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Assign, Attribute, Call, Constant, Index, Name, Node, Operation, Statement, walk

_METADATA = {"name", "namespace", "labels"}


class Element:
    def __init__(self, flow: Flow, at: Ref, names: list[str], position: str | None = None) -> None:
        """Describes the element that `names` hold in the function of `at`. `position` holds its index."""
        self._flow = flow
        self.at = at
        self.labels_present: dict[str, list[str]] = {}  # the `ok` of Go's `_, ok := labels[key]`
        self._paths: dict[str, list[str]] = {name: [] for name in names}
        self._position = position

    def after_aliases(self, body: list[Statement]) -> list[Statement]:
        """Takes in the assignments that only name parts of the element, and gives the statements after them."""
        lookup: tuple[int, list[str]] | None = None
        for count, statement in enumerate(body):
            if not (
                isinstance(statement, Assign) and isinstance(name := statement.targets[0], Name) and statement.value
            ):
                return body[count:]
            if (path := self._steps(statement.value)) is not None:
                self._paths[name.id] = path
            elif not isinstance(statement.value, Operation):
                return body[count:]
            elif lookup and lookup[0] == statement.start:
                self.labels_present[name.id] = _qualified(lookup[1])
            lookup = (statement.start, path) if path else None
        return []

    def is_whole(self, node: Node) -> bool:
        return self._steps(node) == []

    def path(self, node: Node) -> list[str]:
        """The path of the element's part that a node reads, such as metadata, labels, app. Empty for any other node."""
        return _qualified(self._steps(node) or [])

    def is_fixed(self, node: Node) -> bool:
        """Whether it is the same for every element."""
        assigned = (t for s in walk(self.at.node) if isinstance(s, Assign) for t in s.targets if isinstance(t, Name))
        moving = {*self._paths, self._position, *(target.id for target in assigned)}
        return not any(isinstance(name, Name) and name.id in moving for name in walk(node))

    def _steps(self, node: Node) -> list[str] | None:
        step: Node | str
        match node:
            case Name():
                return self._paths.get(node.id)
            case Index(key=Name() as key) if key.id == self._position:
                return []
            case Operation(operator="&" | "or", operands=[inner, *_]) | Call(callee=Name(id="string"), items=[inner]):
                return self._steps(inner)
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
        if (start := self._steps(base)) is None:
            return None
        text = step if isinstance(step, str) else self._key(self.at.to(step))
        return [*start, text if start[-1:] == ["labels"] else _camel(text)]

    def _key(self, key: Ref) -> str:
        """Its value where that is one known text, or else how it is written."""
        if isinstance(key.node, Constant):
            return str(key.node.value)
        texts = self._flow.spellings(key)
        return texts[0] if len(texts) == 1 and HOLE not in texts[0] else key.text


def _qualified(path: list[str]) -> list[str]:
    """The path with `metadata` put before a field of ObjectMeta, which Go promotes."""
    return ["metadata", *path] if path and path[0] in _METADATA else path


def _camel(name: str) -> str:
    if name == "ObjectMeta":
        return "metadata"
    joined = re.sub(r"_([a-z])", lambda letter: letter[1].upper(), name)
    return (joined[:1].lower() + joined[1:]).replace("Ip", "IP").replace("uID", "uid")
