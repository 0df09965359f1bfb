"""Each cure before and after, as a command line."""

import json
import subprocess
from contextlib import suppress
from typing import Any

from kubeheft._recipes import recipes
from lab.cures.job import APP, NODE, PAGE_SIZE, Job, describe, report


def main(job: Job) -> None:
    cure = job.recipe.partition("/")[2]
    if job.form == "after":
        arguments = [str(PAGE_SIZE)] if cure == "page" else [job.namespace, NODE, APP]
        pods = _printed_by("/bin/sh", str(recipes()[job.recipe]), *arguments)
    else:
        pods = _before(cure, job.namespace)
    report(sorted(describe(pod["metadata"]["name"], pod["metadata"]["labels"]) for pod in pods))


def _before(cure: str, namespace: str) -> Any:
    while cure == "backoff":
        with suppress(subprocess.CalledProcessError):
            return _printed_by("kubectl", "get", "pods", "--namespace", namespace, "--output=json")
    pods = _printed_by("kubectl", "get", "pods", "--all-namespaces", "--sort-by=.metadata.name", "--output=json")
    return [pod for pod in pods if cure == "page" or _whereabouts(pod) == (namespace, NODE, APP)]


def _whereabouts(pod: Any) -> tuple[str, str, str]:
    return pod["metadata"]["namespace"], pod["spec"]["nodeName"], pod["metadata"]["labels"]["app"]


def _printed_by(*command: str) -> Any:
    return json.loads(subprocess.check_output(command))["items"]
