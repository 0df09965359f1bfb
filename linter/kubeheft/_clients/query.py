"""What the module of a plain library may ask about the checked code, with no syntax nodes and no flow."""

from typing import NamedTuple

from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.values import Values
from kubeheft._syntax.tree import Constant


class Arg(NamedTuple):
    """Where a call takes something: at a position, by a keyword, or in either way. With neither, in its receiver."""

    position: int | None = None
    keyword: str | None = None
    field: str | None = None  # of the struct or dict that is passed there


def keyword(name: str) -> Arg:
    return Arg(keyword=name)


class Site(NamedTuple):
    """An expression in the checked code, which is most often a call."""

    flow: Flow
    ref: Ref

    @property
    def name(self) -> str:
        """Its last name as written: `list` for `client.list(Pod)`, and `Pod` for `core.Pod`."""
        return self.ref.name

    @property
    def callee(self) -> str:
        """The library function that a call means, such as `lightkube.Client().list`.

        It starts with `?` where the receiver could not be traced, and is empty for a function of the project.
        """
        return self.flow.callee(self.ref)

    @property
    def types(self) -> list[str]:
        """The library types that it may have, spelt as for `callee`."""
        return self.flow.kinds(self.ref)

    @property
    def is_literal(self) -> bool:
        return isinstance(self.ref.node, Constant)

    @property
    def has_keywords(self) -> bool:
        return bool(self.ref.entries)

    @property
    def receiver(self) -> "Site | None":
        """What stands before the dot of a call."""
        return Site(self.flow, self.ref.receiver) if self.ref.receiver else None

    def argument(self, arg: Arg) -> "Site | None":
        """The expression that the call has written at `arg`, if any."""
        by_position = self.ref.items[arg.position :][:1] if arg.position is not None else []
        written = by_position or (self.ref.keywords(arg.keyword) if arg.keyword else [])
        return Site(self.flow, written[0]) if written else None

    def passed(self, arg: Arg) -> Values:
        """All that the call may pass at `arg`, also through variables, callers and `**kwargs`."""
        path = [arg.field] if arg.field else []
        if arg.position is None and arg.keyword is None and self.ref.receiver:
            return self.flow.values(self.ref.receiver, *path)
        return self.flow.argument(self.ref, arg.position, arg.keyword, *path)

    def file_has(self, text: str) -> bool:
        return self.ref.scope.file.has_any(text.encode())
