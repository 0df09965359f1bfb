"""What a program or a workload asks of the server in all: as it starts, in a rollout, and at rest."""

import math
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple, TypeGuard

from kubeheft._facts import Fact, Informer, Located, Request
from kubeheft._load.factors import Factor, largest, shown
from kubeheft._load.fleet import Fleet, is_sent_by_all
from kubeheft._load.rates import STEADY, rate_of
from kubeheft._options import never_selects
from kubeheft._server import (
    Crowd,
    Estimate,
    Query,
    Surge,
    Target,
    changes_per_second,
    cpu,
    estimate,
    guesses,
    key_of,
    starts_that_fit,
    surge,
    watch_bytes_per_second,
)

Sent = Request | Informer


def adds_load(fact: Fact) -> TypeGuard[Sent]:
    """Whether a fact counts in a load. A call in a ListWatch has its informer to stand for it."""
    is_sent = isinstance(fact, Informer) or (isinstance(fact, Request) and fact.source == "live")
    return is_sent and isinstance(fact, Located) and fact.when != "off"


def identity(fact: Sent) -> object:
    """A key that is the same for one request or one informer, whichever program has it."""
    return fact.place, fact.callers, fact.resource, fact.built_at if isinstance(fact, Informer) else fact.verb


def hears(watch: Sent, write: Sent) -> bool:
    """Whether a watch is sent every change to the kind that is written."""
    is_alike = watch.resource and write.resource and key_of(watch.resource) == key_of(write.resource)
    return bool(is_alike) and watch.scope == "cluster" and never_selects(watch.options)


def replaced_at_a_time(unavailable: str, surge: str, replicas: int, is_deployment: bool = False) -> int:
    """How many new pods a rollout has starting together."""

    def pods(amount: str, rounds_up: bool) -> int:
        share = int(amount.removesuffix("%")) * replicas / 100
        return (math.ceil if rounds_up else math.floor)(share) if amount.endswith("%") else int(amount)

    return max(1, min(pods(unavailable, not is_deployment) + pods(surge, True), replicas))


class AtRest(NamedTuple):
    """What timers and open watches ask of the server in a second, in all replicas."""

    requests: float = 0
    cores: float = 0
    polled_bytes: float = 0
    etcd_bytes: float = 0
    watched_bytes: float = 0


def added(parts: Iterable[AtRest]) -> AtRest:
    return AtRest(*map(sum, zip(*parts, strict=True)))


class Load:
    """What one fleet asks of the server.

    A start is taken to send each request and each informer's first sync once, all at the same moment.
    """

    def __init__(self, facts: Iterable[Sent], fleet: Fleet, target: Target, apiservers: int) -> None:
        self.fleet = fleet
        self.target = target
        self._apiservers = apiservers
        # Overlays may ship one call with several scopes, of which a pod sends one.
        priced = sorted(
            ((fact, estimate(fact, target)) for fact in facts), key=lambda pair: pair[1].worst.returned_bytes
        )
        self.sent = list({identity(fact): (fact, each) for fact, each in priced}.values())
        self.at_a_time = 1
        if workload := fleet.workload:
            steps = workload.max_unavailable, workload.max_surge
            self.at_a_time = replaced_at_a_time(*steps, fleet.replicas, workload.kind == "Deployment")

    def crowds(self, replicas: int) -> list[Crowd]:
        """What so many replicas send as they start together. What they send apart is counted for one of them."""
        return [Crowd(each, replicas if is_sent_by_all(fact) else 1, self.fleet.level) for fact, each in self.sent]

    def start(self, replicas: int, version: str | None = None) -> Surge:
        return surge(self.crowds(replicas), self.target.only(version) if version else self.target, self._apiservers)

    def starts_that_fit(self, memory: int) -> int:
        return starts_that_fit(self.start, memory)

    @cached_property
    def rollout(self) -> Surge:
        return self.start(self.at_a_time)

    @cached_property
    def all_at_once(self) -> Surge:
        return self.start(self.fleet.replicas)

    @cached_property
    def costliest(self) -> tuple[Sent, Estimate] | None:
        return max(
            self.sent, key=lambda pair: (self._copies(pair[0]) * pair[1].worst.traffic, pair[0].place), default=None
        )

    @property
    def largest(self) -> Sent:
        """The request that takes the most memory as all replicas start."""
        return max(self.sent, key=lambda pair: (self._held(*pair), pair[0].place))[0]

    @property
    def start_guesses(self) -> list[str]:
        """The guesses behind the most expensive request."""
        return guesses(self.costliest[1], self.costliest[0].scope) if self.costliest else []

    @cached_property
    def at_rest(self) -> AtRest:
        return added(each for _, each in self.steady)

    @cached_property
    def steady(self) -> list[tuple[Sent, AtRest]]:
        """What each timer's request and each open watch adds to the load at rest."""
        timed = list(self._polls())
        polls = [(fact, _polling(each, rate.expected)) for fact, each, rate in timed]
        polls += [(fact, self._delivering(fact, each, rate.expected)) for fact, each, rate in timed]
        return polls + [(fact, self._watching(fact, each.query)) for fact, each in self.watched]

    @property
    def polling_guesses(self) -> list[str]:
        made = (guess for _, each, rate in self._polls() for guess in (*guesses(each), *rate.assumes))
        return list(dict.fromkeys(made))

    @cached_property
    def watched(self) -> list[tuple[Sent, Estimate]]:
        if self.fleet.workload and self.fleet.workload.kind in ("Job", "CronJob"):
            return []
        return [(fact, each) for fact, each in self.sent if isinstance(fact, Informer) or fact.verb == "watch"]

    def _watching(self, fact: Sent, query: Query) -> AtRest:
        copies = self._copies(fact)
        cores = copies * changes_per_second(query, self.target) * cpu.DELIVERY
        return AtRest(cores=cores, watched_bytes=copies * watch_bytes_per_second(query, self.target))

    def _delivering(self, write: Sent, priced: Estimate, a_second: float) -> AtRest:
        """A write that has the time in it changes its object, which then goes to each replica that watches all."""
        watches = (
            fact for fact, _ in self.watched if isinstance(write, Request) and write.usage.stamp and hears(fact, write)
        )
        events = a_second * sum(map(self._copies, watches))
        return AtRest(cores=events * cpu.DELIVERY, watched_bytes=events * priced.worst.returned_bytes)

    def _polls(self) -> Iterator[tuple[Sent, Estimate, Factor]]:
        """Each request that timers or a CronJob's schedule repeat, with how many are sent in a second."""
        period = self.fleet.workload.period if self.fleet.workload else None
        for fact, each in self.sent:
            timed = rate_of((repeat for repeat in fact.repeats if repeat.kind in (*STEADY, "item")), self.target)
            if period:
                yield fact, each, largest([shown(1), timed.in_a_row]) * (self._copies(fact) / period)
            elif isinstance(fact, Request) and fact.verb != "watch" and timed.a_minute:
                yield fact, each, timed.a_minute * (self._copies(fact) / 60)

    def _held(self, fact: Sent, priced: Estimate) -> int:
        return self.fleet.level.at_once(priced.worst.seats, self._copies(fact)) * priced.worst.held_bytes

    def _copies(self, fact: Sent) -> int:
        return self.fleet.replicas if is_sent_by_all(fact) else 1


def _polling(priced: Estimate, a_second: float) -> AtRest:
    cost = priced.worst
    return AtRest(*(a_second * each for each in (cost.pages, cost.cpu_seconds, cost.returned_bytes, cost.etcd_bytes)))
