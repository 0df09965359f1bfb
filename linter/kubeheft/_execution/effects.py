"""What can stand between the start of a function and some code in it, and decide how often that code runs."""

from typing import Literal, NamedTuple

from kubeheft._execution.durations import NONE, Pause
from kubeheft._facts import Place, RepeatKind
from kubeheft._flow.evaluate.startup import StartupValue
from kubeheft._flow.index.scopes import Ref
from kubeheft._syntax.tree import Attribute, Name, walk

# How surely a run does not get to some code.
ON, UNLIKELY, OFF, OTHER_ROLE, DEAD = range(5)


class Cycle(NamedTuple):
    """A loop, or a library that calls back again and again."""

    kind: RepeatKind
    at: Ref
    pause: Pause = NONE  # of each round
    rounds: float | None = None  # where constants decide that
    is_unbounded: bool = False  # a wait with no deadline
    is_retry: bool = False  # it only goes round after a failure
    watches: bool = False  # each round lasts as long as a watch does
    woken_as: RepeatKind | None = None  # a timer that is a reconciler or a handler, which changes still wake too
    objects: tuple[Place, ...] = ()  # the list or informer for each of whose objects a timer runs

    @property
    def is_clock(self) -> bool:
        """Whether it sets a rate by itself, whatever leads to it."""
        return self.kind not in ("item", "wait")


class Occasion(NamedTuple):
    """The code waits for something rare, so what repeats its caller does not repeat it."""

    when: Literal["start", "event", "error", "unknown"] = "event"
    is_apart: bool = False  # replicas get there one at a time
    keeps_repeats: bool = False


class Sometimes(NamedTuple):
    """The code runs in some rounds only. With neither a count nor seconds, nothing says in how many."""

    one_in: float = 1
    at_most_every: Pause | None = None
    doubts: int = 0
    is_own_state: bool = False  # it goes by something that the program itself keeps
    may_compare: bool = True  # it may ask whether anything has changed
    option: Ref | None = None  # the test, if it has the form of a switch for an optional part of the program
    fork: Ref | None = None  # the test, if it has the form of a choice between roles


class Switch(NamedTuple):
    """A test that this run does not pass."""

    test: Ref
    is_sure: bool  # False if the value may be set out of sight
    setting: StartupValue | None  # None if constants alone decide it
    is_role: bool = False  # it picks what the program is, and not a feature of it

    @property
    def is_on_an_argument(self) -> bool:
        """Whether it only tests optional parameters."""
        given = [self.test.scope.parameters.get(each.id) for each in walk(self.test.node) if type(each) is Name]
        return not self.setting and bool(given) and all(each and each.default for each in given)

    @property
    def is_an_option(self) -> bool:
        """Whether it is a setting or a field that is off by default, though something out of sight may turn it on."""
        return self.state == UNLIKELY and bool(self.setting or type(self.test.node) is Attribute)

    @property
    def state(self) -> int:
        return OTHER_ROLE if self.is_role else UNLIKELY if not self.is_sure else OFF if self.setting else DEAD


def state_behind(switch: Switch | None) -> int:
    return switch.state if switch else ON


class Requeue(NamedTuple):
    """A reconciler or a handler runs again after a pause: it asks for that, or its informer resyncs."""

    pause: Pause
    objects: tuple[Place, ...] = ()


class Queued(NamedTuple):
    """The code adds a key to a queue or sends on a channel, for a worker to take."""

    objects: tuple[Place, ...]  # as for a timer, if it does so for each of them
    channel: Ref | None


class Miss(NamedTuple):
    """The code runs when an earlier lookup gave nothing."""

    is_of_list: bool


Effect = Cycle | Occasion | Sometimes | Switch | Miss | Requeue | Queued
