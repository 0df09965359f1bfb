"""API paths sent through plain HTTP libraries."""

import asyncio
import os
import ssl

import aiohttp
import httpx
import requests

SERVER = os.environ["SERVER"]
HEADERS = {"Authorization": f"Bearer {os.environ['TOKEN']}"}
TLS = ssl.create_default_context(cafile=os.environ["CERTIFICATE"])

requests.get(f"{SERVER}/api/v1/pods?resourceVersion=0", headers=HEADERS, verify=os.environ["CERTIFICATE"])
httpx.get(SERVER + "/api/v1/namespaces/ns-01/secrets", params={"labelSelector": "team"}, headers=HEADERS, verify=TLS)


async def main():
    async with aiohttp.ClientSession(headers=HEADERS) as session:
        await session.get(f"{SERVER}/apis/apps/v1/deployments", params={"limit": 5}, ssl=TLS)


asyncio.run(main())
