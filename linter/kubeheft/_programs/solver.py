"""Follows links backwards from some code to the runs that get there, and remembers what it found."""

from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any, NamedTuple

from kubeheft._deploy.shipped import Executable
from kubeheft._flow.index.scopes import Ref
from kubeheft._programs.links import Code, Link, Links
from kubeheft._programs.runs import Run, Runs

# Stands for whoever calls the code that nothing in the repository does.
OUTSIDER = Run(Executable(""))


class Way(NamedTuple):
    """How a run gets somewhere. The least is the best: the most in step with other replicas, then the shortest."""

    pace: int  # among PACES
    length: int
    order: tuple[tuple[str, int, int], ...]
    chain: tuple[Ref, ...]


Ways = dict[Run, Way]
START = Way(0, 0, (), ())
_Readers = dict[Any, list[tuple[Code, Link]]]  # the links that lead on from each piece of code, with where they end


class Solver:
    """Finds the runs that get to some code.

    It takes in all that leads there before it settles any of it, so no answer depends on the order of asking.
    """

    def __init__(self, links: Links, runs: Runs, through: Callable[[Ref, Ways], Ways]) -> None:
        self._links = links
        self._runs = runs
        self._through = through
        self._known: dict[Code, Ways] = {}

    def ways(self, code: Code) -> Ways:
        if code not in self._known:
            self._settle(self._discover(code))
        return self._known[code]

    def _settle(self, fresh: list[Code]) -> None:
        readers: _Readers = defaultdict(list)
        pending = deque((each, link) for each in reversed(fresh) for link in self._links.to(each))
        for each, link in pending:
            for source in {link.source, link.needs}:
                readers[source].append((each, link))
        # For each step that waits, the ways to its source that it has not seen. None stands for all of them.
        news: dict[tuple[Code, Link], Ways | None] = dict.fromkeys(pending)
        # A way is only ever replaced by a better one, so this ends.
        while pending:
            each, link = step = pending.popleft()
            ways = self._known[each]
            better = self._better_ways(ways, link, news.pop(step))
            ways |= better
            for following in readers[each] if better else ():
                if following not in news:
                    pending.append(following)
                unseen = news.get(following, {})
                news[following] = None if unseen is None or following[1].needs == each else unseen | better

    def _discover(self, code: Code) -> list[Code]:
        fresh, found, begun = [code], {code}, {}
        for each in fresh:
            links = self._links.to(each)
            begun[each] = {} if links else {OUTSIDER: START}
            for link in links:
                for other in (link.source, link.needs):
                    if other and not isinstance(other, Executable) and other not in self._known and other not in found:
                        found.add(other)
                        fresh.append(other)
        self._known |= begun
        return fresh

    def _better_ways(self, known: Ways, link: Link, news: Ways | None) -> Ways:
        """The ways along a link that beat those known. `news` are the only ways to its source that may."""
        source, site, needs = link
        if isinstance(source, Executable):
            return {run: START for run in self._runs.of(source) if known.get(run) != START}
        ways = news or self._known[source]
        ways = self._through(site, ways) if site and ways else ways
        builders = self._known[needs] if needs else ways
        better: Ways = {}
        step = site and site.order
        for run, way in ways.items():
            pace, length, order, chain = way
            if (rival := known.get(run)) and rival[:2] < (pace, length + bool(site)):
                continue
            # What an executable builds before it picks a sub-command is there for all of them.
            if run in builders or run is OUTSIDER or any(_is_above(other, run) for other in builders):
                longer = Way(pace, length + 1, (*order, step), (*chain, site)) if site and step else way
                better |= {run: longer} if not rival or longer[:3] < rival[:3] else {}
        return better


def _is_above(one: Run, other: Run) -> bool:
    return one.executable == other.executable and not one.launch and not one.words and not one.called_as
