"""A kopf handler, whose filter runs in the client."""

import os

import kopf


@kopf.on.startup()
def configure(settings, **_):
    settings.scanning.disabled = True  # or kopf also follows namespaces and definitions, for its own ends
    settings.posting.enabled = False


@kopf.on.event("secrets", labels={"team": "platform"})
def stop_at_first(**_):
    os._exit(0)


kopf.run(clusterwide=True, standalone=True)
