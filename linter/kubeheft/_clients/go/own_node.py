"""Looks for signs that code with an informer on all Pods or Nodes only cares for the node that it runs on."""

import re
from collections.abc import Iterator, Sequence

from kubeheft._clients.options import texts_of
from kubeheft._facts import Resource
from kubeheft._flow.flow import Flow
from kubeheft._flow.scopes import Ref, Scope, root_of
from kubeheft._flow.values import Input, Instance, Mode, Opaque
from kubeheft._syntax.tree import Attribute, Name, Operation, last_name

_OWN_NAME = re.compile(
    r"(?i)^(my|own|this|local|current|self)?_?(node|host)_?name$|^(my|own|this|local)?_?node$|^self$"
)
_OWN_VARIABLE = re.compile(r"(?i)node_?name|^(k8s_|kube_|my_)?node$")
_NODE_LIST = re.compile(rb"(?i)node\w*\.List\(|NodeList\b")


def own_node_evidence(flow: Flow, resource: Resource | None, uses: Sequence[Ref]) -> Ref | None:
    if not resource or resource.group != "" or resource.plural not in ("pods", "nodes"):
        return None
    files = list(dict.fromkeys(use.scope.file for use in uses))
    # A lister is mostly kept in a struct, whose methods are spread over the package.
    package = (other for folder in {file.folder for file in files} for other in flow.program.folders[folder])
    if resource.plural == "nodes" and any(_NODE_LIST.search(file.source.data) for file in package):
        return None
    for file in files:
        words = ("NodeName",) if resource.plural == "pods" else ("Name", "Get", "GetName")
        for scope in file.scopes_at(offset for word in words for offset in file.places(word)):
            names = _compared(scope, "Spec.NodeName") if resource.plural == "pods" else _node_names(flow, scope)
            if found := next((name for name in names if _is_own(flow, name)), None):
                return found
    return None


def _compared(scope: Scope, field: str) -> Iterator[Ref]:
    """What a field is compared with."""
    for test in scope.index.all(Operation):
        if test.operator in ("==", "!=") and len(test.operands) == 2:
            left, right = (Ref(operand, scope) for operand in test.operands)
            yield from (other for one, other in ((left, right), (right, left)) if re.search(rf"\.{field}$", one.text))


def _node_names(flow: Flow, scope: Scope) -> Iterator[Ref]:
    yield from _compared(scope, r"(Name|GetName\(\))")
    for call in (Ref(node, scope) for node in scope.index.calls if node.name == "Get"):
        if len(call.items) == 1 and re.search(r"\.Nodes\(\)\.Lister\(\)|NodeLister", flow.callee(call)):
            yield call.items[0]
        elif len(call.items) == 3 and any(kind.endswith(".Node()") for kind in flow.kinds(call.items[2])):
            yield from (name for key in flow.values(call.items[1]) for name in key.at.keywords("Name"))


def _is_own(flow: Flow, name: Ref) -> bool:
    values = [value for value in flow.values(name) if isinstance(value, Opaque)]
    for at in (value.at for value in values):
        if at.name == "Hostname" or (
            at.name in ("Getenv", "LookupEnv")
            and at.items
            and any(map(_OWN_VARIABLE.search, texts_of(flow.values(at.items[0]))))
        ):
            return True
    # A setting of the process, as opposed to something read from an object or passed for each item.
    node = name.node
    holders = flow.evaluate(name.to(node.base), (), Mode.TYPES) if isinstance(node, Attribute) else ()
    is_field = any(
        isinstance(holder, Instance) and not flow.types.owner(holder.scope, "ObjectMeta") for holder in holders
    )
    is_field = is_field and isinstance(root := root_of(node), Name) and _is_given_once(root, name.scope)
    is_setting = (
        isinstance(node, Name)
        and bool(values)
        and all(isinstance(v, Input) and not v.path and v.at.scope.node.name for v in values)
    )
    return bool(is_field or is_setting) and bool(_OWN_NAME.search(last_name(node)))


def _is_given_once(name: Name, scope: Scope) -> bool:
    """A receiver, a named function's parameter or a package variable, as opposed to something taken from an event."""
    holder = next((outer for outer in scope.enclosing() if name.id in outer.variables), None)
    return not holder or not holder.outer or (bool(holder.node.name) and name.id in holder.parameters)
