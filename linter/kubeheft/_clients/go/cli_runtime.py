"""cli-runtime's resource.Builder, which lists each type that it is given with no name."""

import re
from collections.abc import Iterator
from functools import partial

from kubeheft._clients.go.shared.list_options import spread
from kubeheft._clients.go.shared.selectors import selector_values
from kubeheft._clients.reader import Reader, calls_in, explain, place_of
from kubeheft._clients.shared.callers import for_each_caller
from kubeheft._clients.shared.namespaces import EVERYWHERE, Extent, extent_of
from kubeheft._clients.shared.options import deciders, is_given, options_of, text_of
from kubeheft._clients.shared.type_arguments import named_by
from kubeheft._clients.usage.request import sent_at
from kubeheft._facts import Fact, Library, Request, Resource
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.values import Known, Missing, Opaque, Values, is_empty
from kubeheft._holes import HOLE

BUILDER = Library("cli-runtime", "go")

_BUILDER = re.compile(r"k8s\.io/(cli-runtime/pkg/resource|kubectl/pkg/cmd/util\..*)\.(New)?Builder\(\)")
_OPTIONS = {
    "limit": ("RequestChunksOf",),
    "field_selector": ("FieldSelectorParam",),
    "label_selector": ("LabelSelectorParam", "LabelSelector"),
}


def find(reader: Reader, file: File) -> Iterator[Fact]:
    for call in calls_in(file, ("Do",)) if reader.has_text(b"cli-runtime/pkg/resource", b"kubectl/pkg/cmd") else ():
        if not call.items and _BUILDER.match(reader.flow.callee(call)):
            yield from for_each_caller(reader.flow, call, partial(_requests, reader))


class _Steps:
    """The methods that are called on one Builder before its Do."""

    def __init__(self, flow: Flow, do: Ref) -> None:
        self._flow, self._do = flow, do
        self._calls = [do]
        self.is_whole = True  # it is traced back to where it is built, so a step that is not seen is not taken
        for call in self._calls:
            self._calls += [step for step in dict.fromkeys(self._beside(call)) if step not in self._calls]

    def _beside(self, call: Ref) -> Iterator[Ref]:
        if call.name != "NewBuilder" and call.receiver:
            for value in self._flow.origins(call.receiver):
                is_step = isinstance(value, Opaque) and value.name.endswith(f".{value.at.name}()")
                self.is_whole &= is_step or is_empty(value)
                yield from [value.at] * is_step
        # Each method changes the Builder, so its result need not be kept.
        later = (use.ref.method_call for use in self._flow.uses.follow(call, nearby=True).ends)
        yield from (s for s in later if s and s.scope is self._do.scope and s.node.end < self._do.node.end)

    def named(self, *names: str) -> list[Ref]:
        return [call for call in self._calls if call.name in names and call.items]

    def given(self, *names: str) -> Values:
        values = tuple(value for call in self.named(*names) for value in self._flow.values(call.items[0]))
        return values or (Missing(self._do) if self.is_whole else Opaque(self._do, unseen=True),)


def _requests(reader: Reader, call: Ref) -> Iterator[Request]:
    flow, steps = reader.flow, _Steps(reader.flow, call)
    given = {option: steps.given(*names) for option, names in _OPTIONS.items()}
    given = {option: values if option == "limit" else selector_values(flow, values) for option, values in given.items()}
    extent = _extent(flow, steps)
    identity = [item for step in steps.named("NamespaceParam", "ResourceTypeOrNameArgs") for item in step.items]
    for resource, name in dict.fromkeys(_wanted(flow, steps)):
        request = Request(
            place=place_of(call),
            library=BUILDER,
            verb="get" if name else "list",
            resource=resource,
            scope="namespace" if name else extent.scope,
            namespace=extent.namespace,
            open_namespace=extent.open,
            options=options_of({} if name else given),
            via=explain(call, deciders(call, given)),
            paged=not name and is_given(given["limit"]),
        )
        yield sent_at(request, call, identity, holders=[])


def _wanted(flow: Flow, steps: _Steps) -> Iterator[tuple[Resource | None, str | None]]:
    for step in steps.named("ResourceTypes"):
        yield from (each for item in step.items for kind in spread(flow, item) for each in named_by([text_of(kind)]))
    for step in steps.named("ResourceNames", "ResourceTypeOrNameArgs"):
        words = step.items[step.name != "ResourceNames" :]
        # Words from the command line may be a type or an object, or files may stand in for them.
        for kind in flow.values(words[0]) if words and not words[0].is_spread else ():
            yield from named_by([text_of(kind), HOLE][: len(words)])


def _extent(flow: Flow, steps: _Steps) -> Extent:
    switches = [value for step in steps.named("AllNamespaces") for value in flow.values(step.items[0])]
    if switches and all(isinstance(value, Known) and value.value for value in switches):
        return EVERYWHERE
    on_request = (Known(value.at, "") for value in switches if not is_empty(value))
    return extent_of(flow, (*steps.given("NamespaceParam"), *on_request))
