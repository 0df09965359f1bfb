"""Gives each local variable a name of its own, so that shadowing needs no further thought."""

from kubeheft._syntax.source import MAX_DEPTH, TOO_DEEP, UnreadableSource


class Locals:
    def __init__(self) -> None:
        self.in_sight: dict[str, str] = {}  # written name -> unique name
        self._blocks: list[dict[str, str]] = []  # the names that each declares, with what they meant outside it

    def block(self) -> "Locals":
        """Opens a block, and returns itself for the `with` statement that closes it."""
        if len(self._blocks) >= MAX_DEPTH:
            raise UnreadableSource(TOO_DEEP)
        self._blocks.append({})
        return self

    def __enter__(self) -> None:
        pass

    def __exit__(self, *_: object) -> None:
        self.in_sight |= self._blocks.pop()

    def declare(self, name: str, start: int) -> str:
        """The unique name, which is new unless the block has the variable already. Globals keep their names."""
        if not self._blocks:
            return name
        if name not in self._blocks[-1]:
            self._blocks[-1][name] = self.in_sight.get(name, name)
            self.in_sight[name] = unique_name(name, start)
        return self.in_sight[name]


def unique_name(name: str, start: int) -> str:
    return f"{name}#{start}"
