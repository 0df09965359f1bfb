"""kubectl's drain package, which looks through the Pods of all namespaces for those of one node."""

from functools import partial

from kubeheft._clients.query import Arg
from kubeheft._clients.shared.resources import named
from kubeheft._clients.table import LibraryTable, Sends
from kubeheft._facts import Library

DRAIN = Library("kubectl drain", "go")

_PACKAGE = r"k8s\.io/kubectl/pkg/drain"
_Function = partial(
    Sends,
    verb="list",
    resource=named("pods", ""),
    name_field="spec.nodeName",
    follows_pages=True,
    writes=True,
    uses_clientset=True,
)


def _of_helper(position: int | None) -> dict[str, Arg]:
    return {"limit": Arg(position, field="ChunkSize"), "label_selector": Arg(position, field="PodSelector")}


find = LibraryTable(
    DRAIN,
    "kubectl/pkg/drain",
    _Function(names=("RunNodeDrain",), callee=rf"{_PACKAGE}\.\w+", options=_of_helper(0), object_name=Arg(1)),
    _Function(
        names=("GetPodsForDeletion",),
        callee=rf"{_PACKAGE}\.Helper\(\)\.\w+",
        options=_of_helper(None),
        object_name=Arg(0),
    ),
).find
