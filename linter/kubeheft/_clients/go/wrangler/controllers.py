"""Which resource a generated controller or client is for."""

import re

from kubeheft._clients.shared.resources import in_short_group
from kubeheft._facts import Resource

GENERATED = "/generated/controllers/"  # where wrangler's generator puts them, in every project

# A declared type, as in `core/v1.SecretController()`, or an accessor: `core.Factory().Core().V1().Secret()`.
_METHOD = re.compile(
    rf".*{GENERATED}(?P<group>[^/()]+)(?:/(?P<version>v\d\w*))?\."
    r"(?:(?P<declared>\w+)(?:Controller|Client)|(?:Interface|.*\.(?P<called>V\d\w*))\(\)\.(?P<accessor>\w+))\(\)\.\w+"
)


def controlled_by(method: str) -> Resource | None:
    """The resource of the controller that has this method, or None for any other function."""
    if GENERATED not in method or not (found := _METHOD.fullmatch(method)):
        return None
    group = found["group"].removesuffix(".k8s.io")
    # Built-in groups go by their first label. Any other keeps its dots, so that it cannot pass for one of those.
    short_group = group.partition(".")[0] if group != found["group"] else group
    version = found["version"] or (found["called"] or "").lower() or None
    return in_short_group(found["declared"] or found["accessor"], short_group, version)
