"""The generated `delete_collection_*` methods, for which the server lists."""

from collections.abc import Iterator
from functools import partial

from kubeheft._api import PYTHON_METHODS
from kubeheft._clients.python.official.libraries import OFFICIAL
from kubeheft._clients.python.shared.keywords import KEYWORDS
from kubeheft._clients.query import Arg, Site, keyword
from kubeheft._clients.reader import Reader
from kubeheft._clients.shared.options import only_text
from kubeheft._clients.shared.resources import named
from kubeheft._clients.shared.writes import listed_to_delete
from kubeheft._clients.table import LibraryTable, Namespace, Sends
from kubeheft._facts import Fact, Library, Request, Resource
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered

_PREFIX = "delete_collection_"
# Only a selector can be advised: a limit leaves objects behind, and so may a stale list.
_LIBRARY = Library(
    OFFICIAL.name, "python", field_selector=OFFICIAL.field_selector, label_selector=OFFICIAL.label_selector
)
_Method = partial(
    Sends,
    callee=r"(?!.*Mock).+",  # any but the project's own, as the names tell enough
    verb="list",
    options={name: keyword(spelt) for name, spelt in KEYWORDS.items()},
    writes=True,
)


def _custom(plural_at: int, call: Site) -> Resource | None:
    places = Arg(plural_at, "plural"), Arg(0, "group"), Arg(1, "version")
    plural, group, version = (only_text(call.passed(arg)) for arg in places)
    return Resource(plural, group, version) if plural else None


def _rows() -> Iterator[Sends]:
    for name, method in PYTHON_METHODS.items():
        if method.verb == "list" and not name.endswith("_for_all_namespaces"):
            yield _Method(
                names=(_PREFIX + name.removeprefix("list_"),),
                resource=named(method.plural, method.group),
                namespace=Namespace(Arg(0, "namespace")) if method.namespaced else None,
            )
    yield _Method(names=(f"{_PREFIX}cluster_custom_object",), resource=partial(_custom, 2))
    in_one = Namespace(Arg(2, "namespace"))
    yield _Method(names=(f"{_PREFIX}namespaced_custom_object",), resource=partial(_custom, 3), namespace=in_one)


@remembered
def _table(_: Reader) -> LibraryTable:
    return LibraryTable(_LIBRARY, _PREFIX, *_rows())


def find(reader: Reader, file: File) -> Iterator[Fact]:
    deletions = _table(reader).find(reader, file) if file.has_any(_PREFIX.encode()) else ()
    return (listing for each in deletions if isinstance(each, Request) for listing in listed_to_delete(each))
