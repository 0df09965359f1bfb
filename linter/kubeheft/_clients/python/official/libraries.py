"""The official client, with the words that advice uses for its options."""

from msgspec.structs import replace

from kubeheft._facts import Library

OFFICIAL = Library(
    "kubernetes",
    "python",
    any_version='resource_version="0"',
    paging="limit= and _continue=",
    field_selector="field_selector=",
    label_selector="label_selector=",
    informer="one list followed by a Watch",
    resume="resource_version= the last one seen",
    bookmarks="allow_watch_bookmarks=True",
)
DYNAMIC = replace(OFFICIAL, name="kubernetes.dynamic", any_version_get='resource_version="0"')
