"""Each cure before and after, as a command line."""

import json
import subprocess

from kubeheft._recipes import recipes
from lab.cures.job import APP, NODE, PAGE_SIZE, Job, describe, report


def main(job: Job) -> None:
    selects = job.recipe == "kubectl/select"
    if job.form == "after":
        command = [
            "/bin/sh",
            str(recipes()[job.recipe]),
            *([job.namespace, NODE, APP] if selects else [str(PAGE_SIZE)]),
        ]
    else:
        command = ["kubectl", "get", "pods", "--all-namespaces", "--sort-by=.metadata.name", "--output=json"]
    pods = json.loads(subprocess.check_output(command))["items"]
    if selects and job.form == "before":
        wanted = job.namespace, NODE, APP
        pods = [
            pod
            for pod in pods
            if (pod["metadata"]["namespace"], pod["spec"]["nodeName"], pod["metadata"]["labels"]["app"]) == wanted
        ]
    report(sorted(describe(pod["metadata"]["name"], pod["metadata"]["labels"]) for pod in pods))
