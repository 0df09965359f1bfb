"""client-go's informers and reflectors, and those generated for custom resources."""

import re
from functools import partial

from kubeheft._clients.go.client_go.factories import ACCESSORS, factory_plans, flavour_of, is_factory
from kubeheft._clients.go.client_go.list_watches import feeds_of, tweaked
from kubeheft._clients.go.client_go.typed import is_fake
from kubeheft._clients.go.shared.informer_facts import Feed, Plan, informer_facts, override_facts
from kubeheft._clients.go.shared.targets import objects_of, resources_of_gvr
from kubeheft._clients.reader import Reader, calls_in, in_file
from kubeheft._clients.shared.namespaces import extent_of
from kubeheft._clients.shared.resources import in_short_group
from kubeheft._facts import Fact
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered

_MENTIONS = (b"Informer", b"Reflector", b"UntilWithSync", b"ListerWatcher")
_TWEAK = re.compile(rb"\*\w+\.ListOptions[),]")
_CONSTRUCTOR = re.compile(rb"New\w*(?:Informer|Reflector)\w*")
_TYPED = re.compile(r"New(?:Typed)?(Filtered)?(\w+)Informer(WithOptions)?")
# These take a ListerWatcher and then an example object: first, or after a name, logger or context.
_LIST_WATCH_FIRST = re.compile(
    r"New(Shared|SharedIndex|Indexer|Transforming|TransformingIndexer)?Informer|NewSharedIndexInformerWithOptions"
    r"|NewReflector(WithOptions)?|NewNamespaceKeyedIndexerAndReflector|NewIndexerInformerWatcher"
)
_LIST_WATCH_SECOND = ("NewIndexerInformerWatcherWithLogger", "NewNamedReflector", "UntilWithSync")


def find(reader: Reader, file: File) -> list[Fact]:
    """The facts of the informers in a file. The program's others are only traced where these can depend on them."""
    own = _built_in(reader, file)
    if calls_in(file, ACCESSORS) or any(is_factory(call) for call in _constructors_in(reader, file)):
        own = own + [plan for plan in _from_factories(reader) if plan.stands_in(file)]
    facts = informer_facts(reader, own, partial(planned, reader))
    return facts + (in_file(file, _overrides(reader)) if _TWEAK.search(file.source.data) else [])


@remembered
def _overrides(reader: Reader) -> list[Fact]:
    # A tweak does its harm whoever runs the ListWatch.
    calls = reader.all_calls(("NewFilteredListWatchFromClient",))
    loose = [Plan(call, None, feed) for call in calls for feed in feeds_of(reader, call, (), ())]
    return override_facts([*planned(reader), *loose])


@remembered
def planned(reader: Reader) -> list[Plan]:
    built = (plan for file in reader.flow.sources.files_holding(*_MENTIONS) for plan in _built_in(reader, file))
    return [*built, *_from_factories(reader)]


@remembered
def _built_in(reader: Reader, file: File) -> list[Plan]:
    return [Plan(call, call, feed) for call in _constructors_in(reader, file) for feed in _feeds(reader, call)]


@remembered
def _from_factories(reader: Reader) -> list[Plan]:
    files = reader.flow.sources.files_holding(b"SharedInformerFactory")
    return list(factory_plans(reader, [call for file in files for call in _constructors_in(reader, file)]))


@remembered
def _constructors_in(reader: Reader, file: File) -> list[Ref]:
    if not file.has_any(*_MENTIONS):
        return []
    names = {"UntilWithSync", *(found[0].decode() for found in file.matches(_CONSTRUCTOR))}
    if file.has_any(b"Config{") and file.mentions("ListerWatcher"):
        names.add("New")
    return [call for call in calls_in(file, names) if call.items and reader.flow.callee(call)]


def _feeds(reader: Reader, call: Ref) -> list[Feed]:
    flow, items, name = reader.flow, call.items, reader.flow.callee(call)
    if "client-go/tools/" in name:
        return _from_list_watch(reader, call)
    if not (typed := _TYPED.fullmatch(call.name)) or len(items) < 2 or is_fake(flow, items[0]):
        return []
    is_filtered, kind, takes_options = typed.groups()
    if kind in ("Dynamic", "Metadata") and len(items) == 6:
        extent, tweaks = extent_of(flow, flow.values(items[2])), flow.values(items[5])
        feed = Feed(None, extent, *tweaked(flow, call, tweaks), flavour_of(flow, call))
        return [feed._replace(resource=each) for each in dict.fromkeys(resources_of_gvr(flow, items[1]) or [None])]
    if "informer" not in name.lower().rpartition(".")[0] and not (name.startswith("?") and "Indexers" in call.names):
        return []
    is_namespaced = len(items) == (3 if takes_options else 5 if is_filtered else 4)
    tweaks = (
        flow.values(items[-1], "TweakListOptions") if takes_options else flow.values(items[-1]) if is_filtered else ()
    )
    package = re.search(r"/(\w+)/(v\d\w*)\.", name)
    resource = in_short_group(kind, *(package.groups() if package else (None,)))
    extent = extent_of(flow, flow.values(items[1]) if is_namespaced else ())
    return [Feed(resource, extent, *tweaked(flow, call, tweaks))]


def _from_list_watch(reader: Reader, call: Ref) -> list[Feed]:
    flow, items = reader.flow, call.items
    if call.name in ("New", "NewInformerWithOptions"):
        examples = [example for options in flow.values(items[0]) for example in options.at.keywords("ObjectType")]
        kinds = [objects.resource for example in examples for objects in objects_of(flow, example)]
        return feeds_of(reader, items[0], ("ListerWatcher",), kinds)
    given = items if _LIST_WATCH_FIRST.fullmatch(call.name) else items[1:] if call.name in _LIST_WATCH_SECOND else []
    if len(given) < 2:
        return []
    return feeds_of(reader, given[0], (), [objects.resource for objects in objects_of(flow, given[1])])
