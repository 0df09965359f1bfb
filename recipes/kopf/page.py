"""Has kopf fetch the first list of each kind in pages, so that no reply holds all the objects.

It needs kopf 1.45 or later, and no further verbs.
"""

import kopf


@kopf.on.startup()
def list_in_pages(settings: kopf.OperatorSettings, **_) -> None:
    settings.watching.chunk_size = 500
