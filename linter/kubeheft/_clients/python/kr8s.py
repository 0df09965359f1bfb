"""kr8s, which always pages and has no resourceVersion on its lists."""

from functools import partial

from kubeheft._clients.query import Arg, Site, keyword
from kubeheft._clients.table import LibraryTable, Namespace, Sends
from kubeheft._facts import Library

KR8S = Library(
    "kr8s",
    "python",
    field_selector="field_selector=",
    label_selector="label_selector=",
    informer="one list followed by a watch",
    resume="since= the last resourceVersion seen",
)

_ON_API = r"kr8s(\.asyncio|\._api)?(\.[Aa]pi\(\)|\..*\.api)?\.\w+"
_ON_CLASS = r"kr8s.*\.([A-Z]\w*|new_class\(\))\.\w+"
_SELECTORS = {name: keyword(name) for name in ("label_selector", "field_selector")}
_NAMESPACE = Namespace(Arg(1, "namespace"), all_text="all", all_constant="ALL")


def _is_no_dict_lookup(call: Site) -> bool:
    is_on_class = not call.receiver or call.receiver.name[:1].isupper()
    return call.name != "get" or call.file_has("kr8s") or call.has_keywords or is_on_class


_Lists = partial(Sends, verb="list", options=_SELECTORS, page_size=100, follows_pages=True, when=_is_no_dict_lookup)

find = LibraryTable(
    KR8S,
    "kr8s",
    _Lists(
        names=("get", "async_get"),
        callee=_ON_API,
        resource=Arg(0),
        namespace=_NAMESPACE._replace(at=keyword("namespace")),
        object_name=Arg(1),
        returns="items",
    ),
    _Lists(
        names=("get", "async_get"),
        callee=_ON_CLASS,
        resource="receiver",
        namespace=_NAMESPACE,
        object_name=Arg(0, "name"),
        returns="one object",
    ),
    _Lists(names=("list", "async_list"), callee=_ON_CLASS, resource="receiver", namespace=_NAMESPACE, returns="items"),
    Sends(
        names=("watch", "async_watch"),
        callee=_ON_API,
        verb="watch",
        resource=Arg(0),
        namespace=_NAMESPACE,
        options={**_SELECTORS, "resource_version": keyword("since")},
    ),
).find
