"""The official client and its relatives: `kubernetes`, `kubernetes_asyncio` and `openshift`."""
