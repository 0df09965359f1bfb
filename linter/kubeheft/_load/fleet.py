"""How many copies of a program there are, and how many of them act together."""

from msgspec import Struct
from msgspec.structs import replace

from kubeheft._facts import MANY_DOUBTS, Located, Program, Request, Sender, Workload
from kubeheft._options import selects_a_node
from kubeheft._server import Level, level_of_account

# Fewer replicas than this are taken for one and its standbys, unless a setting states them.
FEWEST_IN_A_FLEET = 4
SELECTED_NODES = 0.1  # the low end of the share that a DaemonSet with a node selector runs on


class Fleet(Struct, frozen=True):
    """All the copies of one program that a workload runs, or several workloads side by side."""

    replicas: int = 1
    per_node: bool | None = None  # None when nothing shows it
    sender: Sender | None = None
    is_stated: bool = False  # by a setting
    workloads: int = 1  # the sender's is the largest

    @property
    def program(self) -> Program | None:
        return self.sender.program if self.sender else None

    @property
    def workload(self) -> Workload | None:
        return self.sender.workload if self.sender else None

    @property
    def whole(self) -> "Fleet":
        """The same fleet, without its sender's chain of calls to any one request."""
        return replace(self, sender=replace(self.sender, chain=())) if self.sender else self

    @property
    def is_on_some_nodes(self) -> bool:
        return bool(self.per_node and self.workload and self.workload.is_on_some_nodes and not self.is_stated)

    @property
    def level(self) -> Level:
        """The priority level of its requests."""
        return level_of_account(self.workload.namespace if self.workload else "")

    def in_step(self, fact: Located) -> int:
        """How many replicas get to a fact at the same moment."""
        is_fleet = self.is_stated or self.replicas >= FEWEST_IN_A_FLEET
        return self.replicas if is_fleet and fact.timing != "apart" else 1


def is_sent_by_all(fact: Located) -> bool:
    """Whether every replica is shown to send it. A test in a handler may leave each change to one of them."""
    if not isinstance(fact, Request) or selects_a_node(fact.options):
        return fact.timing != "apart"
    if fact.timing == "together":
        return min((each.doubts for each in fact.repeats), default=0) < MANY_DOUBTS
    return fact.timing == "on events" and not all(each.doubts for each in fact.repeats)
