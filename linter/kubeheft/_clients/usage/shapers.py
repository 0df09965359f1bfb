"""The callers that have a say in what a helper sends, whether they use it or not."""

from kubeheft._clients.reader import place_of
from kubeheft._clients.usage import guesses
from kubeheft._facts import Chain, Request
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref

_MOST_CALLS_OUT, _MOST_CHAINS = 3, 200


def shaping_callers(flow: Flow, request: Request, call: Ref) -> tuple[Chain, ...]:
    """The chains of calls that lead to a request through functions that take an option.

    A caller that leaves an argument to its default shows in no value, so the parameters' names have to tell.
    """

    def takes_option(ref: Ref) -> bool:
        names = " ".join(parameter.name for parameter in ref.scope.node.parameters)
        return bool(guesses.OPTION.search(names) or (request.scope == "cluster" and guesses.NAMESPACE.search(names)))

    def callers(ref: Ref) -> list[Ref]:
        return [each.site for each in flow.uses.callers(ref.scope)] if takes_option(ref) else []

    chains: list[tuple[Ref, ...]] = [(call,)]
    for _ in range(_MOST_CALLS_OUT):
        longer = [each for chain in chains for each in [(up, *chain) for up in callers(chain[0])] or [chain]]
        chains = longer if len(longer) <= _MOST_CHAINS else chains
    return tuple(dict.fromkeys(tuple(map(place_of, chain[:-1])) for chain in chains if chain[:-1]))
