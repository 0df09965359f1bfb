"""Each suggestion before and after, as a kopf operator."""

from typing import Any

import kopf

from lab.suggestions.job import APP, NODE, Job, describe, report
from lab.suggestions.libraries import LIBRARIES


def main(job: Job) -> None:
    suggestion = job.recipe.partition("/")[2]
    recipe = job.load() if job.form == "after" else None

    @kopf.on.startup()
    def configure(settings: kopf.OperatorSettings, **_: Any) -> None:
        settings.scanning.disabled = True  # or kopf also follows namespaces and definitions, for its own ends
        settings.posting.enabled = False

    # The official client, which kopf would try too, chose its kubeconfig before this process was given one.
    kopf.on.login()(kopf.login_with_kubeconfig)

    if suggestion != "follow":
        _report_events("" if recipe else suggestion)
    elif recipe:

        @kopf.on.event("v1", "pods")
        async def read_the_index(pods_by_namespace: kopf.Index[str, Any], **_: Any) -> None:
            report(sorted(describe(**pod) for pod in recipe.pods_in(job.namespace, pods_by_namespace)))
    else:
        http = LIBRARIES["http"]
        session = http.connect()

        @kopf.on.event("v1", "pods")
        async def list_again(**_: Any) -> None:
            listed = (pod["metadata"] for pod in http.in_namespace(*session, job.namespace))
            report(sorted(describe(each["name"], each["labels"]) for each in listed))

    kopf.run(standalone=True, namespaces=[job.namespace])


def _report_events(filter_for: str) -> None:
    """The naive forms of `scope` and `select` filter in the handler."""
    pods: dict[str, str] = {}

    @kopf.on.event("v1", "pods")
    async def note(type: str | None, name: str, body: kopf.Body, **_: Any) -> None:
        is_app = body.meta.labels["app"] == APP
        is_wanted = {
            "scope": is_app and body.spec["nodeName"] == NODE,
            "select": is_app and body.status["phase"] != "Succeeded",
        }
        if type != "DELETED" and is_wanted.get(filter_for, True):
            pods[name] = describe(name, body.meta.labels)
        else:
            pods.pop(name, None)
        report(sorted(pods.values()))
