"""How long some code waits, and for what."""

from typing import Literal, NamedTuple

from kubeheft._execution.constants import held
from kubeheft._execution.contexts import Context
from kubeheft._flow.evaluate.startup import StartupValue
from kubeheft._flow.index.scopes import Ref
from kubeheft._syntax.tree import (
    Constant,
)

# queue: the next item of a work queue. stream: the end of a watch. event: anything else that another party decides.
# work: an event that a helper waits for, which may only be the end of what it has started. end: that of the program.
Awaited = Literal["", "event", "work", "signal", "queue", "stream", "end"]
_SHORTEST = 0.001  # seconds, below which a pause is none


class Pause(NamedTuple):
    seconds: float = 0
    tick: float = 0  # the period of a ticker, which runs beside the work and the sleeps
    is_exact: bool = True  # False if some of it is of unknown length
    awaits: Awaited = ""
    written_at: tuple[Ref, ...] = ()  # a constant or a flag first, and its use last
    sometimes: float = 0  # more seconds, which only some rounds wait
    setting: StartupValue | None = None  # that says how long
    channel: Ref | None = None  # where the one is made that brings the event

    @property
    def length(self) -> float:
        return max(self.seconds, self.tick)

    @property
    def is_timed(self) -> bool:
        return bool(self.length or self.sometimes) or not self.is_exact

    def then(self, other: "Pause") -> "Pause":
        if other is NONE:
            return self
        exact, places = self.is_exact and other.is_exact, (*self.written_at, *other.written_at)[:8]
        awaits = (
            other.awaits
            if other.awaits in ("stream", "end")
            else max(self.awaits, other.awaits, key=lambda each: (each not in ("", "work"), bool(each)))
        )
        return Pause(
            self.seconds + other.seconds,
            max(self.tick, other.tick),
            exact,
            awaits,
            places,
            self.sometimes + other.sometimes,
            self.setting or other.setting,
            self.channel or other.channel,
        )

    def times(self, count: float) -> "Pause":
        return self._replace(seconds=count * self.length, tick=0, sometimes=count * self.sometimes)


NONE = Pause()
SOME_TIME = Pause(is_exact=False)


def lasting(context: Context, duration: Ref | None, unit: float = 1) -> Pause:
    """A pause for as long as an expression says. Of several values the longest counts, so a warning holds for all."""
    found = held(context, duration) if duration else None
    if found and any(found.values):  # code that may be left with no period falls back on another
        found = found._replace(values=frozenset(filter(None, found.values)))
    if not found or not duration or not found.numbers:
        return SOME_TIME
    is_bare = all(type(each.node) is Constant and type(each.node.value) is int for each in found.written_at)
    if duration.scope.language.declares_types and is_bare and found.written_at and not found.setting:
        unit = 1e-9  # Go takes a number with no unit for nanoseconds
    if (longest := max(found.numbers) * unit) < _SHORTEST and any(found.numbers):
        return NONE
    is_exact = longest <= 2 * min(found.numbers) * unit and not (found.setting and found.setting.is_in_a_file)
    return Pause(longest, 0, is_exact, "", (*found.written_at, duration), 0, found.setting)
