"""A controller's List, Watch and Get, which go to the server. Those of its Cache do not."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from kubeheft._clients.go.client_go.typed import VERBS
from kubeheft._clients.go.shared.libraries import CLIENT_GO
from kubeheft._clients.go.shared.list_options import FIELDS
from kubeheft._clients.go.wrangler.controllers import GENERATED, controlled_by
from kubeheft._clients.query import Arg, Site
from kubeheft._clients.table import LibraryTable, Namespace, Sends

WRANGLER = replace(
    CLIENT_GO, name="wrangler", paging="Limit and Continue", metadata_only=None, informer="the controller's Cache()"
)


def _takes(count: int, call: Site) -> bool:
    return len(call.ref.items) == count


def _rows() -> Iterator[Sends]:
    for name, verb in VERBS.items():
        fields = {"resource_version": "ResourceVersion"} if verb == "get" else FIELDS
        # The controller of a cluster-scoped kind takes no namespace.
        for namespace in (Namespace(Arg(0), all_text=""), None):
            options_at = bool(namespace) + (verb == "get")
            yield Sends(
                names=(name,),
                when=partial(_takes, options_at + 1),
                callee=lambda call: bool(controlled_by(call.callee)),
                verb=verb,
                resource=lambda call: controlled_by(call.callee),
                namespace=namespace,
                options={option: Arg(options_at, field=field) for option, field in fields.items()},
            )


find = LibraryTable(WRANGLER, GENERATED, *_rows()).find
