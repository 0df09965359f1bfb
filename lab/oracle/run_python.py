"""Runs a Python program in this process, with its own `time`, `threading`, `os` and `kubernetes`."""

import builtins
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

from kubernetes import client

from lab.oracle.clock import Clock
from lab.oracle.model import FAILURES
from lab.oracle.observe import Observed, Sent, observe
from lab.oracle.project import Project


def observe_all(projects: Sequence[Project]) -> Iterator[dict[int, Observed]]:
    return (observe(project, partial(run, project)) for project in projects)


def run(project: Project, failing: frozenset[int]) -> Sent:
    arguments, environment = project.shipped()
    clock = Clock()
    api = _Api(clock, failing)
    modules = _modules(clock, api, environment)

    def load(name: str, *rest: Any) -> object:
        return modules.get(name) or builtins.__import__(name, *rest)

    def main() -> None:
        own = vars(builtins) | {"__import__": load, "print": lambda *_: None}
        exec(
            compile(project.files[project.entry], project.entry, "exec"), {"__name__": "__main__", "__builtins__": own}
        )
        raise RuntimeError("it ended, and a Deployment would start it again")

    with patch.object(sys, "argv", [project.entry, *arguments]):
        clock.run(main, project.seconds)
    return api.sent


class _Api:
    """Stands in for CoreV1Api. Every reply is one empty page."""

    def __init__(self, clock: Clock, failing: frozenset[int]) -> None:
        self.sent: Sent = {}
        self._clock, self._failing = clock, failing
        self._reply = client.V1PodList(items=[], metadata=client.V1ListMeta())

    def __getattr__(self, name: str) -> Callable[..., object]:
        getattr(client.CoreV1Api, name)  # a method that the real client lacks is an error here too
        return self._send

    def _send(self, *_: object, **__: object) -> object:
        line = sys._getframe(1).f_lineno
        times = self.sent.setdefault(line, [])
        times.append(self._clock.now)
        if line in self._failing and len(times) <= FAILURES:
            raise client.ApiException(status=500)
        return self._reply


def _modules(clock: Clock, api: _Api, environment: dict[str, str]) -> dict[str, SimpleNamespace]:
    def thread(target: Callable[..., object], args: Sequence[object] = (), daemon: bool = False) -> SimpleNamespace:
        return SimpleNamespace(start=lambda: clock.start(partial(target, *args)))

    def wait(timeout: float | None = None) -> bool:
        clock.sleep(timeout)
        return False

    event = SimpleNamespace(wait=wait, is_set=lambda: False)  # nothing asks these programs to stop
    return {
        "time": SimpleNamespace(sleep=clock.sleep, time=lambda: 1.7e9 + clock.now, monotonic=lambda: 1e6 + clock.now),
        "threading": SimpleNamespace(Thread=thread, Event=lambda: event),
        "os": SimpleNamespace(environ=environment, getenv=environment.get),
        "kubernetes": SimpleNamespace(
            client=SimpleNamespace(CoreV1Api=lambda: api, ApiException=client.ApiException),
            config=SimpleNamespace(load_incluster_config=lambda: None),
        ),
    }
