"""Bounds what a project's manifests may expand to. A few lines can ask for more than any machine has."""

from typing import Any

_LETTERS_A_STEP = 20


class Exhausted(Exception):
    """A budget is spent. The message says which, and how large it is."""


class Budget:
    """Steps of one kind of work, for a whole project. A value, a line, or twenty letters of text is one step."""

    def __init__(self, work: str, steps: int) -> None:
        self._complaint = f"{work} past the limit of {steps:,} steps for a project"
        self._left = steps

    def spend(self, steps: int = 1) -> None:
        self._left -= steps
        if self._left < 0:
            raise Exhausted(self._complaint)

    def spend_on(self, *values: Any) -> None:
        """Pays for going through all of some data. A list that holds another twice, and so on, is small until then."""
        pending = list(values)
        while pending:
            value = pending.pop()
            if isinstance(value, dict | list):
                self.spend(len(value))
                pending += [*value, *value.values()] if isinstance(value, dict) else value
            elif isinstance(value, str):
                self.spend(steps_in(value))


def steps_in(text: str) -> int:
    return len(text) // _LETTERS_A_STEP + text.count("\n")


class Budgets:
    def __init__(self) -> None:
        self.aliases = Budget("YAML aliases expand", 1_000_000)
        self.templates = Budget("templates expand", 2_000_000)
        self.dockerfiles = Budget("Dockerfiles expand", 2_000_000)
        self.kustomize = Budget("kustomizations expand", 2_000_000)
