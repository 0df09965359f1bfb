"""What a rule is, and what it is given."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from kubeheft._facts import Language

if TYPE_CHECKING:
    from kubeheft._server import Target


class Thresholds(Struct, frozen=True):
    """The weight, in bytes, from which a finding is a warning or an error."""

    warning: int = 50_000_000
    error: int = 1_000_000_000


class Context(Struct, frozen=True):
    target: "Target"
    thresholds: Thresholds = Thresholds()
    replicas: Callable[[str], int] = lambda path: 1  # of the component that an absolute path belongs to


class Example(Struct, frozen=True):
    """A complete source file that the rule fires on, and the same file mended."""

    language: Language
    bad: str
    good: str


class Rule(Struct, frozen=True, kw_only=True):
    code: str
    name: str
    summary: str  # one sentence
    explanation: str  # Markdown paragraphs
    examples: tuple[Example, ...]
    references: tuple[str, ...]  # URLs
    default: bool = True  # False: runs only when selected by its full code or its name

    @property
    def pack(self) -> str:
        return {"1": "reads", "2": "repetition", "3": "informers", "4": "clients"}[self.code[2]]
