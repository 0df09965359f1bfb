"""What a generated program does, in no language. `spellings/` shows each kind of step as code."""

from collections.abc import Iterable, Iterator

from msgspec import Struct

ENDLESS = {"loop", "ticker", "numbered"}
REQUESTS = {"request", "checked", "retry", "backoff", "paging", "memo", "cache"}
HANDLE_ERRORS = {"checked", "retry", "backoff"}
INNER_LOOPS = {"counted", "each", "skip", "stop"}
FAILURES = 2  # how often a request fails before it works, in the run that looks for error paths
ROUNDS = 15  # how many of its slowest rounds a run lasts, at least


class Setting(Struct, frozen=True):
    """A period in seconds, or a switch."""

    name: str
    default: int | bool
    source: str = "literal"  # or constant, flag, variable, or field: the period of the object whose method runs
    shipped: int | bool | None = None  # what the manifest gives in place of the default
    passed: bool = False  # read in main and handed down as an argument
    pick: int = 0

    @property
    def value(self) -> int:
        return self.default if self.shipped is None else self.shipped


class Step(Struct, frozen=True):
    kind: str
    name: str
    pick: int  # chooses among the spellings, which all send at the same rate
    body: tuple["Step", ...] = ()  # of a checked request: what happens when it fails
    settings: tuple[Setting, ...] = ()
    count: int = 1


class Program(Struct, frozen=True):
    seed: int
    body: tuple[Step, ...]


def walk(steps: Iterable[Step]) -> Iterator[Step]:
    for step in steps:
        yield step
        yield from walk(step.body)


def duration(program: Program) -> int:
    """Seconds for which to run it. It comes from upper bounds, and is never used as an expected rate."""
    errors = sum(_busy(step.body) + 4 * _period(step) for step in walk(program.body) if step.kind in HANDLE_ERRORS)
    return 3 * (_busy(program.body) + FAILURES * errors) + ROUNDS * _longest_gap(program.body, 1)


def _period(step: Step) -> int:
    return max((setting.value for setting in step.settings), default=0)


def _busy(steps: Iterable[Step]) -> int:
    """The longest that one pass can sleep when nothing fails."""
    total = 0
    for step in steps:
        if step.kind == "sleep":
            total += _period(step)
        elif step.kind not in ENDLESS | REQUESTS:
            total += _busy(step.body) * (step.count if step.kind in INNER_LOOPS | {"twice"} else 1)
    return total


def _longest_gap(steps: Iterable[Step], gap: int) -> int:
    """The longest wait between two runs of any step that repeats, if these are reached every `gap` seconds."""
    longest = gap
    for step in steps:
        inner = _period(step) + _busy(step.body) if step.kind in ENDLESS else gap
        if step.kind in ("counter", "numbered"):
            inner *= step.count
        elif step.kind in ("clock", "cache"):
            inner += _period(step)
        longest = max(longest, _longest_gap(step.body, inner))
    return longest
