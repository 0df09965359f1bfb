"""Each suggestion before and after, as a command line."""

import json
import subprocess
from contextlib import suppress
from typing import Any

from kubeheft._recipes import recipes
from lab.suggestions.job import APP, NODE, PAGE_SIZE, Job, describe, report


def main(job: Job) -> None:
    suggestion = job.recipe.partition("/")[2]
    if job.form == "after":
        arguments = [str(PAGE_SIZE)] if suggestion == "page" else [job.namespace, NODE, APP]
        pods = _printed_by("/bin/sh", str(recipes()[job.recipe]), *arguments)
    else:
        pods = _before(suggestion, job.namespace)
    report(sorted(describe(pod["metadata"]["name"], pod["metadata"]["labels"]) for pod in pods))


def _before(suggestion: str, namespace: str) -> Any:
    while suggestion == "backoff":
        with suppress(subprocess.CalledProcessError):
            return _printed_by("kubectl", "get", "pods", "--namespace", namespace, "--output=json")
    pods = _printed_by("kubectl", "get", "pods", "--all-namespaces", "--sort-by=.metadata.name", "--output=json")
    return [pod for pod in pods if suggestion == "page" or _whereabouts(pod) == (namespace, NODE, APP)]


def _whereabouts(pod: Any) -> tuple[str, str, str]:
    return pod["metadata"]["namespace"], pod["spec"]["nodeName"], pod["metadata"]["labels"]["app"]


def _printed_by(*command: str) -> Any:
    return json.loads(subprocess.check_output(command))["items"]
