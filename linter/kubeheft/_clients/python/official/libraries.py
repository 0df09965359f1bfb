"""The official client, with the words that advice uses for its options."""

from msgspec.structs import replace

from kubeheft._facts import Library
from kubeheft._flow.index.sources import File

OFFICIAL = Library(
    "kubernetes",
    "python",
    any_version='resource_version="0"',
    paging="limit= and _continue=",
    field_selector="field_selector=",
    label_selector="label_selector=",
    informer="one list followed by a Watch",
    resume="resource_version= the last one seen",
    bookmarks="allow_watch_bookmarks=True, and handle BOOKMARK events apart, as their object is a plain dict",
)
ASYNCIO = replace(OFFICIAL, name="kubernetes_asyncio")
DYNAMIC = replace(OFFICIAL, name="kubernetes.dynamic")


def official_in(file: File) -> Library:
    """The form of the official client that a file is written for. Both have the same methods."""
    return ASYNCIO if file.has_any(b"kubernetes_asyncio", b"kubernetes.aio") else OFFICIAL
