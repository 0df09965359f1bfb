"""Where a controller-runtime client comes from, which alone tells whether it reads a cache or the server."""

from collections.abc import Iterator
from typing import Literal, NamedTuple

from msgspec.structs import replace

from kubeheft._clients.go.shared.targets import Objects, objects_of
from kubeheft._clients.reader import Reader, place_of
from kubeheft._clients.shared.options import is_given
from kubeheft._facts import Place
from kubeheft._flow.control.failures import branches_around
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import (
    FunctionValue,
    Input,
    Instance,
    Known,
    Mode,
    Opaque,
    TypeValue,
    Value,
    Values,
    Wildcard,
    is_empty,
)

PACKAGE = "sigs.k8s.io/controller-runtime"
ReadFrom = Literal["live", "cache", "unknown"]

_WRAPPERS = {"NewNamespacedClient", "NewDryRunClient", "WithFieldOwner", "WithFieldValidation", "NewClient"}
_MAX_WRAPPERS = 4


class ClientOrigin(NamedTuple):
    kind: Literal["direct", "manager", "cache", "unknown", "fake"]
    at: Ref
    owners: tuple[Ref, ...] = ()  # the calls that build the manager or cache; none when they are out of sight
    namespace: Ref | None = None  # of NewNamespacedClient


def origins_of(flow: Flow, client: Ref, worth_more: bool) -> list[ClientOrigin]:
    """Where a client may come from. Mixed origins get a second, slower look if the call is `worth_more`."""
    for mode in (Mode.ORIGINS, Mode.OBJECTS):
        found = list(dict.fromkeys(_origins(flow, flow.evaluate(client, (), mode), mode, _MAX_WRAPPERS)))
        found = [origin for origin in found if origin.kind != "fake"] or found
        # A function that nothing calls adds no client of its own.
        found = [origin for origin in found if not _is_never_called(flow, origin)] or found
        if len({origin.kind for origin in found}) < 2 or not worth_more:
            break
    return found


def _is_never_called(flow: Flow, origin: ClientOrigin) -> bool:
    scope = origin.at.scope
    return origin.at.node in scope.parameters.values() and not flow.uses.of_function(scope).ends


def _origins(flow: Flow, values: Values, mode: Mode, depth: int) -> Iterator[ClientOrigin]:
    for value in values:
        if isinstance(value, Opaque):
            yield from _origin(flow, value, mode, depth)
        elif isinstance(value, Instance) and depth:
            for name, base in flow.types.bases(value.scope):
                embedded = flow.types.library_bases(base.scope) if isinstance(base, TypeValue) else [base]
                if any(getattr(each, "name", "").startswith(f"{PACKAGE}/pkg/c") for each in embedded):
                    yield from _origins(flow, flow.members.select([value], (name,), mode), mode, depth - 1)


def _origin(flow: Flow, value: Opaque, mode: Mode, depth: int) -> Iterator[ClientOrigin]:
    at, name = value.at, value.name
    made = at.name if name.endswith(f"{at.name}()") and not isinstance(value, Input) else ""
    is_own = name.startswith((PACKAGE, "?"))
    if "/fake." in name:
        yield ClientOrigin("fake", at)
    elif is_own and made == "GetAPIReader":
        yield ClientOrigin("direct", at)
    elif name.startswith(PACKAGE) and made in ("GetClient", "GetCache") and at.receiver:
        yield ClientOrigin("manager" if made == "GetClient" else "cache", at, managers_of(flow, at.receiver))
    elif name == f"{PACKAGE}/pkg/cache.New()":
        yield ClientOrigin("cache", at, (at.unframed,))
    elif name in (f"{PACKAGE}/pkg/client.New()", f"{PACKAGE}/pkg/client.NewWithWatch()") and len(at.items) == 2:
        cache = flow.values(at.items[1], "Cache", "Reader")
        is_unseen = any(isinstance(reader, Opaque) and reader.unseen for reader in cache)
        yield ClientOrigin("unknown" if is_unseen else "manager" if is_given(cache) else "direct", at, (at.unframed,))
    elif name == f"{PACKAGE}/pkg/client.NewDelegatingClient()" and at.items and depth:  # up to v0.14
        yield from _origins(flow, flow.evaluate(at.items[0], ("CacheReader",), mode), mode, depth - 1)
    elif name.startswith(PACKAGE) and made in _WRAPPERS and at.items and depth:
        namespace = at.items[1] if made == "NewNamespacedClient" and len(at.items) == 2 else None
        yield from (
            o._replace(namespace=namespace or o.namespace)
            for o in _origins(flow, flow.evaluate(at.items[0], (), mode), mode, depth - 1)
        )
    else:
        yield ClientOrigin("unknown", at)


def managers_of(flow: Flow, manager: Ref) -> tuple[Ref, ...]:
    own = (v for v in flow.origins(manager) if isinstance(v, Opaque) and v.name.startswith(PACKAGE))
    built = (v.at for v in own if v.name.endswith((".NewManager()", ".New()")) and "/controller." not in v.name)
    return tuple(dict.fromkeys(at.unframed for at in built if len(at.items) > 1))


def setting(flow: Flow, owner: Ref, *path: str | Wildcard) -> list[Value]:
    """The values of a manager's setting, by its path in manager.Options. A cache or client has its own part."""
    part = flow.callee(owner).removeprefix(f"{PACKAGE}/pkg/").partition(".")[0].capitalize()
    if part in ("Cache", "Client"):
        return [v for v in flow.values(owner.items[1], *path[1:]) if not is_empty(v)] if path[0] == part else []
    given = flow.values(owner.items[1])
    edits = [
        Variable(f.scope, f.scope.node.parameters[0].name)
        for f in given
        if isinstance(f, FunctionValue) and f.scope.node.parameters
    ]
    edited = [v for options in edits for v in flow.variables.at_exit(options, None, path, Mode.VALUES)]
    builders = setting(flow, owner, "NewCache") if path[0] == "Cache" else ()
    for builder in builders:
        built = (v for own in options_of_builder(flow, builder) for v in flow.values(own, *path[1:]))
        edited += [replace(v, chosen_at=(*v.chosen_at, builder.at)) for v in built]
    # The options that such a function is handed are the manager's own.
    values = [*(() if edits else flow.evaluate(owner.items[1], path, Mode.VALUES))]
    values += [v for v in edited if not isinstance(v, Input)]
    return [value for value in values if not is_empty(value)]


def is_optional(owner: Ref, values: list[Value]) -> bool:
    """Whether each value of a setting is only given on a branch that its manager does not stand on."""
    shared = {each for _, each in branches_around(owner)}
    tests = ({each for at in (value.at, *value.chosen_at) for _, each in branches_around(at)} for value in values)
    return all(own - shared for own in tests)


def options_of_builder(flow: Flow, builder: Value) -> list[Ref]:
    """The options with which a `NewCache` function builds its cache. Empty if they are out of sight."""
    if type(builder) is not FunctionValue:
        return builder.at.items[:1] if builder.at.name == "BuilderWithOptions" else []  # up to v0.14
    calls = (Ref(each, builder.scope, builder.closure) for each in builder.scope.index.calls if each.name == "New")
    return [options for call in calls if flow.callee(call) == f"{PACKAGE}/pkg/cache.New" for options in call.items[1:]]


def source_of(reader: Reader, origin: ClientOrigin, objects: list[Objects]) -> ReadFrom:
    if origin.kind != "manager":
        return {"direct": "live", "cache": "cache"}.get(origin.kind, "unknown")  # type: ignore[return-value]
    owners: tuple[Ref | None, ...] = origin.owners or (None,)
    sources = {_through_manager(reader, owner, each) for owner in owners for each in objects or [Objects(None)]}
    return sources.pop() if len(sources) == 1 else "unknown"


@remembered
def _through_manager(reader: Reader, owner: Ref | None, objects: Objects) -> ReadFrom:
    flow = reader.flow
    if not owner:
        may_cache_all = any(file.has_any(b"Unstructured: ") for file in flow.sources.files_with("CacheOptions"))
        return "cache" if objects.form != "unstructured" else "unknown" if may_cache_all else "live"
    if makers := [each for each in setting(flow, owner, "NewClient") if isinstance(each, FunctionValue)]:
        return "live" if all(_drops_the_cache(flow, each) for each in makers) else "unknown"
    if own := _uncached(flow, owner, objects):
        return "unknown" if is_optional(owner, own) else "live"
    if objects.form == "unstructured":
        cached = setting(flow, owner, "Client", "Cache", "Unstructured")
        return "live" if not cached else "cache" if all(isinstance(value, Known) for value in cached) else "unknown"
    return "cache"


@remembered
def _uncached(flow: Flow, owner: Ref, objects: Objects) -> list[Value]:
    """The entries that take a kind out of a manager's cache."""
    paths = ("Client", "Cache", "DisableFor"), ("ClientDisableCacheFor",)
    entries = (each for path in paths for each in setting(flow, owner, *path, Wildcard.ITEM))
    return [each for each in entries if objects.name and objects.name in (o.name for o in objects_of(flow, each.at))]


def uncached_at(flow: Flow, origins: list[ClientOrigin], objects: list[Objects]) -> Place | None:
    """Where one branch takes the kind out of the cache, so that the run decides whether a read is live."""
    owners = {own for origin in origins for own in (origin.owners if origin.kind == "manager" else ()) or [None]}
    owner = owners.pop() if len(owners) == len(objects) == 1 else None
    entries = _uncached(flow, owner, objects[0]) if owner and not setting(flow, owner, "NewClient") else []
    return place_of(entries[0].at) if owner and len(entries) == 1 and is_optional(owner, entries) else None


def _drops_the_cache(flow: Flow, maker: FunctionValue) -> bool:
    """Whether a `NewClient` function only builds clients that have no cache to read from."""
    made = flow.calls.returned(maker.scope, maker.closure, (0,), Mode.NEARBY)
    calls = [each.at for each in made if getattr(each, "name", "") == f"{PACKAGE}/pkg/client.New()"]
    caches = (each for call in calls for options in call.items[1:] for each in flow.values(options, "Cache"))
    return len(calls) == len(made) and all(map(is_empty, caches))
