"""Starts a recipe, or the code that it replaces, as a process of its own behind a relay."""

import json
import multiprocessing
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any, Self

from kubeheft._recipes import recipes
from lab import install, programs
from lab.cluster import Cluster, wait_until
from lab.suggestions.job import NODE, Job
from lab.suggestions.relay import Relay

TIMEOUT = 90

# Importing the client libraries takes seconds, so each process is forked from one that has done it.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload([__name__, "lab.suggestions.in_python", "lab.suggestions.in_kopf"])


class Run:
    """A process that prints what it sees as a line of JSON, and another whenever that changes."""

    def __init__(self, job: Job, relay: Relay) -> None:
        self.job, self.relay = job, relay
        cluster = relay.cluster
        self._files = cluster.folder / f"{job.recipe.replace('/', '-')}-{job.form}-{relay.port}"
        for suffix in ("out", "err"):
            Path(f"{self._files}.{suffix}").write_text("")
        program = str(programs.build("suggestions")) if recipes()[job.recipe].suffix == ".go" else ""
        access = _access(cluster, relay.port)
        if job.recipe.startswith("kubectl/"):
            access["PATH"] = os.pathsep.join([str(install.kubectl().parent), os.defpath])
        self.process = _PROCESSES.Process(target=_main, args=(job, program, self._files, access))

    def __repr__(self) -> str:
        return f"{self.job.recipe} ({self.job.form})"

    @property
    def log(self) -> str:
        return Path(f"{self._files}.err").read_text()

    @property
    def seen(self) -> Any:
        *lines, _unfinished = Path(f"{self._files}.out").read_text().split("\n")
        return json.loads(lines[-1]) if lines else None

    def status(self) -> int | None:
        self.process.join(TIMEOUT)
        return self.process.exitcode

    def result(self) -> Any:
        if (status := self.status()) != 0:
            raise RuntimeError(f"{self} did not end well ({status}):\n{self.log[-3000:]}")
        return self.seen

    def wait_for(self, condition: Callable[[Self], object], what: str) -> None:
        """Wait until a condition holds for this run, which must not end meanwhile."""

        def holds() -> bool:
            if not self.process.is_alive():
                raise ChildProcessError(f"{self} ended before {what}")
            return bool(condition(self))

        try:
            wait_until(holds, f"{self}: {what}", TIMEOUT, pause=0.03)
        except (ChildProcessError, TimeoutError) as error:
            error.add_note(f"It last saw {self.seen}, and logged:\n{self.log[-3000:]}")
            raise


@contextmanager
def started(job: Job, relay: Relay) -> Iterator[Run]:
    with relay.serving():
        run = Run(job, relay)
        run.process.start()
        try:
            yield run
        finally:
            run.process.kill()
            run.process.join()


def _access(cluster: Cluster, port: int) -> dict[str, str]:
    return {
        "HOME": str(cluster.folder),
        "TMPDIR": str(cluster.folder),
        "KUBECONFIG": str(cluster.kubeconfig("client", port)),
        "PORT": str(port),
        "TOKEN": cluster.tokens["client"],
        "CERTIFICATE": str(cluster.certificate),
        "NODE_NAME": NODE,
    }


def _main(job: Job, program: str, files: Path, environment: dict[str, str]) -> None:
    for stream, suffix in ((sys.stdout, "out"), (sys.stderr, "err")):
        os.dup2(os.open(f"{files}.{suffix}", os.O_WRONLY), stream.fileno())
    os.environ.clear()
    os.environ.update(environment)
    if program:
        os.execv(program, [program, job.recipe, job.form, job.namespace, job.argument])
    library = job.recipe.partition("/")[0]
    import_module(f"lab.suggestions.in_{library if library in ('kopf', 'etcd3', 'kubectl') else 'python'}").main(job)
