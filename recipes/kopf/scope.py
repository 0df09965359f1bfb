"""Has the server send an operator only one app's Pods on its own node: keep the limits that fit.

It needs kopf 1.45 or later, and NODE_NAME set from spec.nodeName through the downward API.
No handler sees any other Pod, and one that stops matching looks deleted, but keeps any finalizer that kopf gave it.
"""

import os

import kopf


@kopf.on.startup()
def watch_own_pods(settings: kopf.OperatorSettings, **_) -> None:
    settings.watching.field_selectors["v1", "pods"] = f"spec.nodeName={os.environ['NODE_NAME']}"
    settings.watching.label_selectors["v1", "pods"] = "app=web"
