"""How each Python library connects, and how it reads Pods in the naive way."""

import asyncio
import inspect
import os
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import kr8s
import kubernetes
import kubernetes_asyncio
import lightkube
import pykube
import requests
from hikaru.model.rel_1_28 import Pod, PodList
from kr8s.objects import Pod as Kr8sPod
from kubernetes.client import CoreV1Api
from kubernetes.dynamic import DynamicClient
from lightkube.resources.core_v1 import Pod as LightkubePod
from msgspec import Struct


class Library(Struct, frozen=True):
    connect: Callable[[], tuple[Any, ...]]  # gives the first arguments of the functions below, and of each recipe
    everywhere: Callable[..., Any]
    in_namespace: Callable[..., Any]
    named: Callable[..., Any]
    configure: Callable[[], Any] | None = None  # for a recipe that builds its own client


@cache
def _loop() -> asyncio.AbstractEventLoop:
    return asyncio.new_event_loop()


def done(call: Callable[..., Any], *arguments: object) -> Any:
    """The result of a call, whether or not its library is asynchronous."""
    return _loop().run_until_complete(call(*arguments)) if inspect.iscoroutinefunction(call) else call(*arguments)


def each(values: Any) -> Iterator[Any]:
    if inspect.isasyncgen(values):
        while (value := _loop().run_until_complete(anext(values, None))) is not None:
            yield value
    else:
        yield from values


def _configuration() -> Any:
    configuration = kubernetes.client.Configuration()
    kubernetes.config.load_kube_config(os.environ["KUBECONFIG"], client_configuration=configuration)
    return configuration


def _api_client() -> Any:
    return kubernetes.client.ApiClient(_configuration())


async def _async_configuration() -> Any:
    configuration = kubernetes_asyncio.client.Configuration()
    await kubernetes_asyncio.config.load_kube_config(os.environ["KUBECONFIG"], client_configuration=configuration)
    return configuration


async def _async_core() -> Any:
    return kubernetes_asyncio.client.CoreV1Api(kubernetes_asyncio.client.ApiClient(await _async_configuration()))


def _session() -> tuple[requests.Session, str]:
    session = requests.Session()
    session.headers["Authorization"] = f"Bearer {os.environ['TOKEN']}"
    session.verify = os.environ["CERTIFICATE"]
    return session, f"https://127.0.0.1:{os.environ['PORT']}"


def _fetch(session: requests.Session, url: str) -> Any:
    response = session.get(url)
    response.raise_for_status()
    return response.json()


def _pods(dynamic: DynamicClient) -> Any:
    return dynamic.resources.get(api_version="v1", kind="Pod")


def _awaited(awaitable: Any) -> Any:
    return _loop().run_until_complete(awaitable)


LIBRARIES = {
    "kubernetes": Library(
        lambda: (CoreV1Api(_api_client()),),
        lambda core: core.list_pod_for_all_namespaces().items,
        lambda core, namespace: core.list_namespaced_pod(namespace).items,
        lambda core, namespace, name: core.read_namespaced_pod(name, namespace),
        _configuration,
    ),
    "kubernetes.dynamic": Library(
        lambda: (DynamicClient(_api_client()),),
        lambda dynamic: _pods(dynamic).get().items,
        lambda dynamic, namespace: _pods(dynamic).get(namespace=namespace).items,
        lambda dynamic, namespace, name: _pods(dynamic).get(namespace=namespace, name=name),
        _configuration,
    ),
    "kubernetes_asyncio": Library(
        lambda: (done(_async_core),),
        lambda core: _awaited(core.list_pod_for_all_namespaces()).items,
        lambda core, namespace: _awaited(core.list_namespaced_pod(namespace)).items,
        lambda core, namespace, name: _awaited(core.read_namespaced_pod(name, namespace)),
        _async_configuration,
    ),
    "hikaru": Library(
        lambda: (_api_client(),),
        lambda client: PodList.listPodForAllNamespaces(client=client).obj.items,
        lambda client, namespace: PodList.listNamespacedPod(namespace, client=client).obj.items,
        lambda client, namespace, name: Pod.readNamespacedPod(name, namespace, client=client).obj,
    ),
    "http": Library(
        _session,
        lambda session, server: _fetch(session, f"{server}/api/v1/pods")["items"],
        lambda session, server, namespace: _fetch(session, f"{server}/api/v1/namespaces/{namespace}/pods")["items"],
        lambda session, server, namespace, name: _fetch(session, f"{server}/api/v1/namespaces/{namespace}/pods/{name}"),
    ),
    "kr8s": Library(
        lambda: (kr8s.api(kubeconfig=os.environ["KUBECONFIG"]),),
        lambda api: list(api.get("pods", namespace=kr8s.ALL)),
        lambda api, namespace: list(api.get("pods", namespace=namespace)),
        lambda api, namespace, name: Kr8sPod.get(name, namespace=namespace, api=api),
    ),
    "lightkube": Library(
        lambda: (lightkube.Client(lightkube.KubeConfig.from_file(os.environ["KUBECONFIG"])),),
        lambda client: list(client.list(LightkubePod, namespace="*")),
        lambda client, namespace: list(client.list(LightkubePod, namespace=namespace)),
        lambda client, namespace, name: client.get(LightkubePod, name, namespace=namespace),
    ),
    "pykube": Library(
        lambda: (pykube.HTTPClient(pykube.KubeConfig.from_file(os.environ["KUBECONFIG"])),),
        lambda api: list(pykube.Pod.objects(api, namespace=pykube.all)),
        lambda api, namespace: list(pykube.Pod.objects(api, namespace=namespace)),
        lambda api, namespace, name: pykube.Pod.objects(api, namespace=namespace).get(name=name),
    ),
}
