"""Has the server pick an operator's Pods by namespace, field and label, where a handler's filters run in the client.

It needs kopf 1.45 or later, and `kopf run --namespace NAME` for the namespace.
No handler sees any other Pod, and one that stops matching looks deleted, but keeps any finalizer that kopf gave it.
"""

import kopf


@kopf.on.startup()
def select_on_the_server(settings: kopf.OperatorSettings, **_) -> None:
    settings.watching.field_selectors["v1", "pods"] = "status.phase!=Succeeded"
    settings.watching.label_selectors["v1", "pods"] = "app=web"
