"""Has kopf take each kind's objects through a watch in place of one large list.

It needs kopf 1.45 or later and a server with WatchList, which is on by default in Kubernetes 1.32 and from 1.34.
kopf has no fallback: any other server, 1.33 included, answers 422 and the operator exits.
"""

import kopf


@kopf.on.startup()
def stream_first_lists(settings: kopf.OperatorSettings, **_) -> None:
    settings.watching.initial_streaming = True
