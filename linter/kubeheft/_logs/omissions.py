"""What was left out of a log, by cause."""

from collections import Counter


class Unreadable(Exception):
    """A record that gives no event. Its arguments are the cause, and perhaps an example."""


class Omissions:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.examples: dict[str, str] = {}  # the first of each cause; never a record's text, which may hold a Secret

    def add(self, cause: str, example: str = "", count: int = 1) -> None:
        self.counts[cause] += count
        if example:
            self.examples.setdefault(cause, example[:100])

    def instance(self, cause: str) -> str:
        return f" (first: {self.examples[cause]})" if cause in self.examples else ""

    def merge(self, other: "Omissions") -> None:
        self.counts += other.counts
        self.examples = other.examples | self.examples
