"""Keeps what a project ships, with all that was asked of the disk in reading it."""

from collections.abc import Callable
from contextlib import suppress
from itertools import starmap
from typing import Literal, TypeVar

from msgspec import Struct

from kubeheft._analysis.cache.store import Store, digest_of, digest_of_values
from kubeheft._deploy.shipped import Shipped
from kubeheft._project.listing import Listing
from kubeheft._project.reading import Unreadable
from kubeheft._project.workspace import Workspace

T = TypeVar("T")

_Question = tuple[Literal["read", "exists", "is_main_package", "named_by_go"], str]


class _Record(Struct):
    listing: str
    answers: list[tuple[_Question, str]]
    shipped: Shipped


class _Observed(Workspace):
    """A view of another workspace that notes each answer."""

    def __init__(self, inner: Workspace) -> None:
        super().__init__()
        self.answers: dict[_Question, str] = {}
        self._inner = inner

    def read(self, path: str, head: int | None = None) -> bytes:
        return self._ask(("read", path), self._inner.read)[:head]

    def exists(self, path: str) -> bool:
        return self._ask(("exists", path), self._inner.exists)

    def is_main_package(self, path: str) -> bool:
        return self._ask(("is_main_package", path), self._inner.is_main_package)

    def named_by_go(self, path: str) -> tuple[list[str], list[str]]:
        return self._ask(("named_by_go", path), self._inner.named_by_go)

    def gives(self, question: _Question, answer: str) -> bool:
        with suppress(Unreadable):
            getattr(self, question[0])(question[1])
        return self.answers[question] == answer

    def _ask(self, question: _Question, ask: Callable[[str], T]) -> T:
        try:
            answer = ask(question[1])
        except Unreadable as error:
            self.answers[question] = error.reason
            raise
        self.answers[question] = digest_of(answer) if isinstance(answer, bytes) else digest_of_values(answer)
        return answer


def recall_or_read(workspace: Workspace, root: str, listing: Listing, store: Store) -> Shipped:
    key, files = f"shipped {digest_of_values(root)}", digest_of_values(listing)
    record = store.get(key, 0, _Record)
    if record and record.listing == files and all(starmap(_Observed(workspace).gives, record.answers)):
        return record.shipped
    from kubeheft._deploy.reading import read_shipped

    if not store.path or workspace.is_temporary:
        return read_shipped(workspace, root, listing)
    shipped = read_shipped(observed := _Observed(workspace), root, listing)
    store.put(key, 0, _Record(files, list(observed.answers.items()), shipped))
    store.close()
    return shipped
