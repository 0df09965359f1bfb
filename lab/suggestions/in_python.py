"""Each suggestion before and after, for all the Python libraries that send requests when they are called."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import cached_property, partial
from typing import Any

import pykube
from kubernetes.informer import SharedInformer

from lab.suggestions.job import APP, CALLS, NODE, PAGE_SIZE, Job, describe, report
from lab.suggestions.libraries import LIBRARIES, done, each


def main(job: Job) -> None:
    forms = {"before": Before, "after": After}[job.form](job)
    report(getattr(forms, job.recipe.partition("/")[2])())


class _Forms:
    """Has a method for each suggestion, which gives what the program saw."""

    def __init__(self, job: Job) -> None:
        self.job, self.namespace, self.argument = job, job.namespace, job.argument
        self.library = LIBRARIES[job.recipe.partition("/")[0]]

    @cached_property
    def client(self) -> tuple[Any, ...]:
        return self.library.connect()


class Before(_Forms):
    def _listed(self) -> Any:
        return self.library.in_namespace(*self.client, self.namespace)

    def backoff(self) -> list[str]:
        while True:
            with suppress(Exception):
                return _described(self._listed())

    def cache(self) -> list[str]:
        return _described(self._listed())

    metadata = cache

    def count(self) -> int:
        key, _, value = self.argument.partition("=")
        return sum(not key or _field(pod, "metadata", "labels")[key] == value for pod in self._listed())

    def get(self) -> list[str]:
        return _described(pod for pod in self._listed() if _field(pod, "metadata", "name") == self.argument)

    def once(self) -> list[str]:
        return _described(self.library.named(*self.client, self.namespace, name) for name in self.argument.split(","))

    def page(self) -> list[str]:
        return _described(self.library.everywhere(*self.client))

    def reuse(self) -> list[str]:
        clients = (self.library.connect() for _ in range(CALLS))
        return _described(self.library.named(*client, self.namespace, self.argument) for client in clients)

    def select(self) -> list[str]:
        return _described(filter(self._is_wanted, self.library.everywhere(*self.client)))

    def follow(self) -> None:
        _keep_reporting(lambda: _described(self._listed()), pause=0.2)

    def scope(self) -> None:
        informer = SharedInformer(self.client[0].list_pod_for_all_namespaces)
        informer.start()
        _keep_reporting(lambda: _described(filter(self._is_wanted, informer.cache.list())))

    def share(self) -> None:
        informers = [SharedInformer(self.client[0].list_namespaced_pod, namespace=self.namespace) for _ in range(2)]
        for informer in informers:
            informer.start()
        _keep_reporting(lambda: _agreed(*(_described(informer.cache.list()) for informer in informers)))

    def _is_wanted(self, pod: Any) -> bool:
        node = _field(pod, "spec", "nodeName") or _field(pod, "spec", "node_name")
        app = _field(pod, "metadata", "labels")["app"]
        return (_field(pod, "metadata", "namespace"), node, app) == (self.namespace, NODE, APP)


class After(_Forms):
    def _call(self, function: str, *arguments: object) -> Any:
        return done(getattr(self.job.load(), function), *self.client, *arguments)

    def backoff(self) -> list[str]:
        return _described(self._call("list_pods_with_backoff", self.namespace))

    def cache(self) -> list[str]:
        return _described(self._call("possibly_stale_pods", self.namespace))

    def metadata(self) -> list[str]:
        return _described({"metadata": metadata} for metadata in self._call("pod_metadata", self.namespace))

    def count(self) -> Any:
        return self._call("count_pods", self.namespace, *filter(None, [self.argument]))

    def get(self) -> list[str]:
        pod = self._call("find_pod", self.namespace, self.argument)
        return [] if pod is None else _described([pod])

    def once(self) -> list[str]:
        return _described(self._call("find_pods", self.namespace, [*self.argument.split(","), "absent"]))

    def page(self) -> list[str]:
        return _described(each(self._call("each_pod", PAGE_SIZE)))

    def reuse(self) -> list[str]:
        assert self.library.configure
        build = partial(self.job.load().PodReader, done(self.library.configure))

        async def build_in_the_loop() -> Any:
            return build()

        reader = done(build_in_the_loop)
        pods = [done(reader.read, self.namespace, self.argument) for _ in range(CALLS)]
        done(reader.close)
        return _described(pods)

    def select(self) -> list[str]:
        return _described(self._call("app_pods_on_node", self.namespace, NODE, APP))

    def follow(self) -> None:
        for pods in each(self._call("follow_pods", self.namespace)):
            report(_described(pods.values()))

    def scope(self) -> None:
        informer = self._call("start_scoped_informer", self.namespace, NODE, APP)
        _keep_reporting(lambda: _described(informer.cache.list()))

    def share(self) -> None:
        def note(copy: dict[str, Any], change: str, pod: Any) -> None:
            if change == "DELETED":
                del copy[pod.metadata.name]
            else:
                copy[pod.metadata.name] = pod

        copies: list[dict[str, Any]] = [{}, {}]
        self._call("share_pods", self.namespace, *(partial(note, copy) for copy in copies))
        _keep_reporting(lambda: _agreed(*(_described(list(copy.values())) for copy in copies)))


def _field(value: Any, *path: str) -> Any:
    value = value.obj if isinstance(value, pykube.Pod) else value
    for name in path:
        value = value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)
    return value


def _described(pods: Iterable[Any]) -> list[str]:
    return sorted(describe(_field(pod, "metadata", "name"), dict(_field(pod, "metadata", "labels"))) for pod in pods)


def _agreed(first: list[str], second: list[str]) -> list[str] | None:
    return first if first == second else None


def _keep_reporting(look: Callable[[], object], pause: float = 0.05) -> None:
    last = None
    while True:
        if (seen := look()) != last:
            report(last := seen)
        time.sleep(pause)
