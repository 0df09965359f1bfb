"""kubernetes_asyncio: awaited calls and a watch."""

import asyncio

from kubernetes_asyncio import client, config, watch


async def main():
    await config.load_kube_config()
    async with client.ApiClient() as api:
        core = client.CoreV1Api(api)
        await core.list_namespaced_pod("ns-01", label_selector="team=platform")
        await core.list_secret_for_all_namespaces(resource_version="0")
        async with watch.Watch().stream(core.list_config_map_for_all_namespaces, timeout_seconds=1) as events:
            async for _event in events:
                break


asyncio.run(main())
