"""The facts of the checked code, sorted by kind and priced for the target."""

from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import TypeVar

from msgspec.structs import replace

from kubeheft._facts import Fact, Informer, Request
from kubeheft._rules.context import Context
from kubeheft._rules.options import at_their_best
from kubeheft._rules.weight import Weighed
from kubeheft._server import Estimate, estimate, queries_of

F = TypeVar("F", bound=Fact)


class Program:
    def __init__(self, facts: Sequence[Fact], context: Context) -> None:
        self._facts = facts
        self._context = context
        self._estimates: dict[Hashable, Estimate] = {}  # most calls, and most alternatives, have many equals
        self.target = context.target
        self.thresholds = context.thresholds

    def all(self, kind: type[F]) -> list[F]:
        return [fact for fact in self._facts if isinstance(fact, kind)]

    def live(self, *verbs: str) -> list[tuple[Request, Weighed]]:
        """The requests that surely reach a server, and that it accepts."""
        return [(request, weighed) for request, weighed in self._live if request.verb in verbs]

    def weigh(self, fact: Request | Informer) -> Weighed:
        fact = replace(fact, options=at_their_best(fact.options))
        key = queries_of(fact), isinstance(fact, Informer) and fact.watch_list
        if key not in self._estimates:
            self._estimates[key] = estimate(fact, self.target)
        return Weighed(self._estimates[key], self._context.replicas(fact.place.path), self._context.thresholds)

    @cached_property
    def _live(self) -> list[tuple[Request, Weighed]]:
        weighed = ((request, self.weigh(request)) for request in self.all(Request) if request.source == "live")
        return [pair for pair in weighed if not pair[1].rejected]
