"""Where the elements of a collection come from, which tells how many rounds a loop over it makes."""

from typing import NamedTuple

from kubeheft._clients.reader import place_of
from kubeheft._execution.exclusions import for_most_objects
from kubeheft._facts import Place
from kubeheft._flow.control.conditions import conditions
from kubeheft._flow.control.loops import loops_around
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Mode, Opaque, Value, Wildcard
from kubeheft._syntax.tree import Assign, Call, Comprehension, Emit, Loop, last_name, walk


class Listed(NamedTuple):
    """The lists or informers that a collection is filled from."""

    places: tuple[Place, ...] = ()
    is_whole: bool = False  # it has an element for nearly each of their objects


def listed_for(flow: Flow, loop: Ref) -> Listed:
    """What a loop goes through, or counts up to the length of, or what a function is mapped over."""
    if isinstance(node := loop.node, Loop):
        lengths = (each.items[0] for each in walk(node.test) if type(each) is Call and each.name == "len")
        collection = next(map(loop.to, filter(None, (node.over, *lengths))), None)
    else:
        collection = loop.passed_to.items[-1] if loop.passed_to and loop.passed_to.name == "map" else None
    return flow.questions.ask(("listed", flow, collection), _listed, Listed()) if collection else Listed()


def _listed(flow: Flow, collection: Ref) -> Listed:
    if collection.name == "enumerate" and collection.items:
        return _listed(flow, collection.items[0])
    if (
        collection.name == "get"
        and collection.receiver
        and collection.items
        and collection.items[0].strings == ["items"]
    ):
        return _listed(flow, collection.receiver)  # a reply that is a plain dict
    lists = (each.at for each in flow.values(collection, Wildcard.EACH) if _is_listed(each))
    places = tuple(dict.fromkeys(place_of(_informer_behind(flow, each) or each) for each in lists))
    if not (additions := additions_to(flow, collection)):
        return Listed(places, bool(places) and all(map(_is_listed, flow.values(collection))))
    loops = [_going_round(flow, each) for each in additions]
    if places or not all(loops):
        return Listed(places, all(loops))
    # Rows that are made from the objects are as many as those.
    filling = [listed_for(flow, each) for each in loops if each]
    places = tuple(dict.fromkeys(place for each in filling for place in each.places))
    return Listed(places, all(each.is_whole for each in filling))


def _is_listed(value: Value) -> bool:
    return isinstance(value, Opaque) and value.at.name.lower().startswith("list")


def _informer_behind(flow: Flow, call: Ref) -> Ref | None:
    """Where the informer is asked for, if the call lists all that its lister or store holds."""
    if not call.receiver or any(each.at.name != "Everything" for item in call.items for each in flow.values(item)):
        return None
    holders = (each.at for each in flow.origins(call.receiver) if isinstance(each, Opaque))
    holder = next((each for each in holders if each.name in ("Lister", "GetStore", "GetIndexer")), None)
    return informer_of(flow, holder) if holder and holder.name != "Lister" else holder


def informer_of(flow: Flow, method_call: Ref) -> Ref | None:
    """The call that gives the informer on which a method is called, if only one does."""
    made = {each.at for each in flow.origins(method_call.receiver)} if method_call.receiver else set()
    return made.pop() if len(made) == 1 else None


def _going_round(flow: Flow, site: Ref) -> Ref | None:
    """The loop around a site, if most of its rounds get there."""
    if not (loop := next(loops_around(site), None)):
        return None
    tests = (each for each in conditions(site) if loop in loops_around(site.to(each.branch)))
    is_usual = all(for_most_objects(flow, site.to(each.test)) == each.holds for each in tests)
    return site.to(loop) if is_usual else None


@remembered
def additions_to(flow: Flow, collection: Ref) -> list[Ref]:
    """Where elements are put into a collection that the code builds."""
    made = [each.at for each in flow.evaluate(collection, (), Mode.CALLERS)]
    emits = (at.to(each) for at in made if type(at.node) is Comprehension for each in walk(at.node))
    names = {(at.scope, last_name(at.parent.targets[0])) for at in made if type(at.parent) is Assign}
    calls = (Ref(call, scope) for scope, _ in names for call in scope.index.calls if call.name == "append")
    appends = (call for call in calls if call.receiver and (call.scope, call.receiver.name) in names)
    return [each for each in (*made, *emits, *appends) if type(each.node) is Emit or each.name == "append"]
