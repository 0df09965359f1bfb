"""Recognises the values that a program is given as it starts: variables, flags and arguments."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Known, Opaque, Value, Values
from kubeheft._holes import HOLE
from kubeheft._syntax.tree import Call, Composite, Constant, Index, is_operation

_READS_VARIABLE = (
    *("os.Getenv()", "os.LookupEnv()", "os.getenv()", "os.environ.get()"),
    *(f"k8s.io/utils/env.Get{each}()" for each in ("String", "Int", "Float64", "Bool")),
    *(f"environs.Env(){each}()" for each in ("", ".str", ".int", ".float", ".bool")),
    "decouple.config()",
)
_SAME_TEXT = {"Base", "basename", "ToLower", "TrimSpace", "TrimSuffix", "Split", "ParseBool", "ParseDuration", "Atoi"}


class StartupValue(NamedTuple):
    # name: the one that the program was called by. argument: the first that is not a flag. gate: a feature gate.
    kind: Literal["environment", "flag", "gate", "name", "argument"]
    at: Ref
    label: str = ""
    default: Values | None = None  # None when the code does not show one. Empty is Go's "" or Python's None.
    stores: bool | None = None  # what a flag that takes no value gives when it is passed
    is_in_a_file: bool = False  # a file of settings may give it too

    @property
    def spelling(self) -> str:
        return {"flag": "--", "gate": "the feature gate "}.get(self.kind, "") + self.label


def startup_values(flow: Flow, value: Value, depth: int = 3) -> list[StartupValue]:
    """The variables, flags or arguments that a value is read from, if any.

    A flag whose default is a variable gives both.
    """
    if not isinstance(value, Opaque) or not depth:
        return []
    at = value.at
    is_a_part = at.name == "Split" and at.strings[-1:] != [","]  # as opposed to one of a list
    if isinstance(at.node, Call) and at.name in _SAME_TEXT and at.items and not is_a_part:
        inner = [each for part in flow.values(at.items[0]) for each in startup_values(flow, part, depth - 1)]
        is_file_name = at.name.lower().startswith("base")
        return [each._replace(kind="name") if is_file_name and each.kind == "argument" else each for each in inner]
    found = read_at_start(flow, value)
    return found + [e for own in found for part in own.default or () for e in startup_values(flow, part, depth - 1)]


@remembered
def read_at_start(flow: Flow, value: Opaque) -> list[StartupValue]:
    """The setting that a value is, under each of its names."""
    return [each._replace(default=each.default and tuple(_defaults(each))) for each in _recognised(flow, value)]


def _defaults(setting: StartupValue) -> Iterator[Value]:
    for value in setting.default or ():
        if type(value.at.node) is Composite and not value.at.node.children():
            yield Known(value.at, "")  # an empty list is what an empty text on the command line gives
        elif value.at.node is not setting.at.node or type(value) is Known:  # it is often the field that the flag sets
            yield value


def _recognised(flow: Flow, value: Opaque) -> Iterator[StartupValue]:
    at, name = value.at, value.name
    if name in _READS_VARIABLE and at.items:
        given = (each for own in (*at.items[1:2], *at.keywords("default")) for each in flow.values(own))
        default = None if at.name == "LookupEnv" else tuple(given)
        yield from (StartupValue("environment", at, label, default) for label in labels_of(flow, at.items[0]))
    elif name == "os.LookupEnv()[]" and at.items:  # its second result, which says whether the variable is set
        labels = labels_of(flow, at.items[0])
        yield from (StartupValue("environment", at, label, (Known(at, False),), stores=True) for label in labels)
    elif name.endswith("/k8sutil.GetWatchNamespace()"):  # of operator-sdk, and of the libraries that keep it alive
        yield StartupValue("environment", at, "WATCH_NAMESPACE", ())
    elif name.startswith("os.environ.") and "(" not in name:
        yield StartupValue("environment", at, name.removeprefix("os.environ."))
    elif name in ("os.Args[]", "sys.argv[]"):
        yield StartupValue("name" if _is_first_of(at) else "argument", at)
    elif re.search(r"flag\..*(Arg\(\)|Args\(\)\[\])$|flag\.Arg", name):
        yield StartupValue("argument", at)
    elif name == "os.Executable()":
        yield StartupValue("name", at)
    else:
        yield from flow.language.flags(flow, value)


def _is_first_of(module: Ref) -> bool:
    taken = next(
        (node for node, _ in module.ancestors() if isinstance(node, Index) or is_operation(node, "slice")), None
    )
    return isinstance(taken, Index) and isinstance(taken.key, Constant) and taken.key.value == 0


def labels_of(flow: Flow, ref: Ref) -> list[str]:
    """The names that an expression may give a variable or a flag."""
    known = (value.value for value in flow.values(ref) if isinstance(value, Known))
    return [text for text in known if isinstance(text, str) and text and HOLE not in text]
