"""Reads selectors that are built with apimachinery's `fields` and `labels` packages."""

from msgspec.structs import replace

from kubeheft._flow.evaluate.operations import concatenate, join, spellings
from kubeheft._flow.evaluate.startup import read_at_start
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Built, Known, Mode, Opaque, Value, Values, is_empty
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Composite, Constant

_OF_RECEIVER = {"String", "AsSelector", "AsSelectorPreValidated", "DeepCopySelector"}
_OF_ARGUMENT = {
    *("Set", "SelectorFromSet", "SelectorFromValidatedSet", "ParseSelector", "ParseSelectorOrDie", "Parse"),
    *("MatchingLabels", "MatchingFields", "FormatLabels"),
}
_TERMS = {"OneTermEqualSelector": "=", "OneTermNotEqualSelector": "!="}


def selector_values(flow: Flow, values: Values, depth: int = 6) -> Values:
    """The values with each selector object spelt as its query string."""
    pairs = ((value, spelt) for value in values for spelt in _spelt(flow, value, depth))
    return tuple(replace(spelt, chosen_at=value.chosen_at or spelt.chosen_at) for value, spelt in pairs)


def _spelt(flow: Flow, value: Value, depth: int) -> Values:
    at = value.at

    def inner(ref: Ref) -> Values:
        return selector_values(flow, flow.values(ref), depth - 1)

    if isinstance(value, Built) and isinstance(at.node, Composite) and at.node.entries:
        terms = [
            (spellings(_key(flow, at.to(e.key))), flow.spellings(at.to(e.value))) for e in at.node.entries if e.key
        ]
        return join(at, [","], ((keys, ["="], texts) for keys, texts in terms))
    if not depth or not isinstance(value, Opaque) or value.unseen or not value.name.endswith("()"):
        return (value,)
    if read_at_start(flow, value):  # which a run may give
        return (value,)
    name, items = at.name, at.items
    if name in ("Everything", "NewSelector") and not items:
        return (Known(at, ""),)
    if name in _OF_RECEIVER and at.receiver and not flow.callee(at).startswith(("strings.", "bytes.")):
        return inner(at.receiver)
    if name in _OF_ARGUMENT and items:
        return inner(items[0])
    if name in _TERMS and len(items) == 2:
        return concatenate(at, [spellings(flow.values(items[0])), [_TERMS[name]], flow.spellings(items[1])])
    if name == "AndSelectors" and items:
        parts = [spellings(part) for part in map(inner, items) if not all(map(is_empty, part))]
        return join(at, [","], ([part] for part in parts))
    return (Known(at, HOLE),)


def _key(flow: Flow, key: Ref) -> Values:
    """The values of a map's key. In a literal of a named map type, a constant's name reads like a struct field's."""
    if isinstance(key.node, Constant) and key.text.isidentifier():
        return tuple(flow.meant(key, flow.names.lookup(key.scope, key.text), (), Mode.NEARBY))
    return flow.evaluate(key, (), Mode.NEARBY)
