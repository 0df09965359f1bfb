"""The facts of the checked code, sorted by kind and priced for the target."""

from collections.abc import Sequence
from functools import cache
from typing import TypeVar

from msgspec.structs import replace

from kubeheft._facts import Fact, Informer, Request
from kubeheft._rules.context import Context
from kubeheft._rules.options import at_their_best
from kubeheft._rules.weight import Weighed
from kubeheft._server import estimate

F = TypeVar("F", bound=Fact)


class Program:
    def __init__(self, facts: Sequence[Fact], context: Context) -> None:
        self._facts = facts
        self._context = context
        self._live: dict[str, list[tuple[Request, Weighed]]] = {}
        self.weigh = cache(self._weigh)
        self.target = context.target
        self.thresholds = context.thresholds

    def all(self, kind: type[F]) -> list[F]:
        return [fact for fact in self._facts if isinstance(fact, kind)]

    def live(self, *verbs: str) -> list[tuple[Request, Weighed]]:
        """The requests that surely reach a server, and that it accepts."""
        for verb in set(verbs) - self._live.keys():
            sent = (request for request in self.all(Request) if request.source == "live" and request.verb == verb)
            self._live[verb] = [(request, weighed) for request in sent if not (weighed := self.weigh(request)).rejected]
        return [pair for verb in verbs for pair in self._live[verb]]

    def _weigh(self, fact: Request | Informer) -> Weighed:
        priced = estimate(replace(fact, options=at_their_best(fact.options)), self.target)
        return Weighed(priced, self._context.replicas(fact.place.path), self.thresholds)
