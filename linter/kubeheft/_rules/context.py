"""What the user has said about the cluster and about what matters."""

from collections.abc import Callable

from msgspec import Struct

from kubeheft._findings import Severity
from kubeheft._server import Target


class Thresholds(Struct, frozen=True):
    """The weight, in bytes, from which a finding is a warning or an error."""

    warning: int = 100_000_000
    error: int = 1_000_000_000

    def severity(self, weight: float) -> Severity:
        return "error" if weight >= self.error else "warning" if weight >= self.warning else "note"


class Context(Struct, frozen=True):
    target: Target
    thresholds: Thresholds = Thresholds()
    replicas: Callable[[str], int] = lambda path: 1  # of the component that an absolute path belongs to
