"""The workloads among a project's objects, and their containers."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import pairwise
from typing import Any

from kubeheft._cron import period_of
from kubeheft._deploy.manifests.documents import Malformed, Table, at, tables, text_at, texts
from kubeheft._deploy.shipped import Environment, PodContainer
from kubeheft._facts import Place, Workload, whole_line
from kubeheft._holes import HOLE

_POD_UNDER = {
    **dict.fromkeys(("DaemonSet", "Deployment", "StatefulSet", "Job", "Rollout"), ("spec", "template", "spec")),
    **dict.fromkeys(("ReplicaSet", "ReplicationController"), ("spec", "template", "spec")),
    "CronJob": ("spec", "jobTemplate", "spec", "template", "spec"),
    "Pod": ("spec",),
}
_SIZES = ("replicas", "parallelism", "schedule")
_CONTROL_PLANE = {"node-role.kubernetes.io/control-plane", "node-role.kubernetes.io/master"}
_CONTROL_PLANE_NODES = 3
_AUTOMOUNT = "automountServiceAccountToken"
_TOO_MANY = 2**31  # the API has 32 bits for a count
_MOST_REFERENCES = 200
_LONGEST_VALUE = 2000  # a longer one counts as unknown, as each `$(NAME)` would repeat it


def pod_of(manifest: Table) -> Any:
    keys = keys_to_pod(manifest)
    return at(manifest, *keys) if keys else None


def keys_to_pod(manifest: Table) -> tuple[str, ...]:
    return _POD_UNDER.get(text_at(manifest, "kind"), ())


def check_kind(manifest: Table) -> None:
    """Raises Malformed for a misspelt workload, which would pass for an object of no interest."""
    version, kind = text_at(manifest, "apiVersion"), text_at(manifest, "kind")
    is_known = kind in ("", "ControllerRevision", *_POD_UNDER) or HOLE in kind
    if version in ("apps/v1", "batch/v1") and not is_known:
        raise Malformed(f"line {place_of(manifest, 'kind').line}: {version} has no such kind")


def containers_of(manifest: Table) -> list[Table]:
    pod = pod_of(manifest)
    return [*tables(at(pod, "containers")), *tables(at(pod, "initContainers"))]


def place_of(table: Table, key: str = "", title: str = "") -> Place:
    origin = table.origins.get(key, table.origin)
    return whole_line(origin.path, origin.line, title)


def read_containers(manifest: Table, accounts: Sequence[Table] = ()) -> Iterator[PodContainer]:
    """The containers of a workload. One with no image is left out: it is a patch, which runs nothing by itself."""
    containers = [container for container in containers_of(manifest) if "image" in container]
    if not containers:
        return
    workload = _workload(manifest, accounts)
    unknown = (place_of(table, key) for table, key in _counts(manifest) if _whole_number(table[key]) is None)
    unknown_count = next(unknown, None)
    for container in containers:
        environment = tuple((text_at(entry, "name"), _value(entry)) for entry in tables(container.get("env")))
        hooks = (texts(at(container, "lifecycle", hook, "exec", "command")) for hook in ("postStart", "preStop"))
        yield PodContainer(
            workload=workload,
            place=place_of(container),
            name=text_at(container, "name"),
            image=text_at(container, "image"),
            command=_expanded(container.get("command"), environment),
            arguments=_expanded(container.get("args"), environment),
            environment=environment,
            hidden_flags=tuple(_hidden_flags(container, environment)),
            takes_more_environment=bool(container.get("envFrom")),
            hooks=tuple(filter(None, hooks)),
            optional=pod_of(manifest).origin.optional,
            unknown_count=unknown_count,
        )


def _workload(manifest: Table, accounts: Sequence[Table]) -> Workload:
    kind, spec, pod = text_at(manifest, "kind"), manifest.get("spec"), pod_of(manifest)
    name = text_at(manifest, "metadata", "name") or text_at(manifest, "metadata", "generateName")
    counts = (_whole_number(table[key]) for table, key in _counts(manifest))
    return Workload(
        kind=kind,
        name=name,
        place=place_of(manifest, "kind", f"{kind}/{name}"),
        replicas=_daemons(pod) if kind == "DaemonSet" else next(filter(None, counts), 1),
        service_account=_account(pod),
        has_token=_has_token(pod, accounts),
        max_unavailable=_rollout_step(kind, spec, "maxUnavailable"),
        max_surge=_rollout_step(kind, spec, "maxSurge"),
        period=period_of(text_at(spec, "schedule")),
        sized_at=tuple(place_of(each, key) for each in tables([spec]) for key in _SIZES if key in each),
    )


def _counts(manifest: Table) -> Iterator[tuple[Table, str]]:
    """Where it says how many pods it runs."""
    for table in tables([manifest.get("spec"), at(manifest, "spec", "jobTemplate", "spec")]):
        yield from ((table, key) for key in ("replicas", "parallelism") if table.get(key) is not None)


def _whole_number(value: Any) -> int | None:
    """The count in 12, "12", 12.0 or 1.2e1. Helm writes large numbers in the last way."""
    with suppress(ValueError):
        if (number := float(text_at(value))).is_integer() and 0 <= number < _TOO_MANY:
            return int(number)
    return None


def _daemons(pod: Table) -> int | None:
    """How many pods a DaemonSet runs, or None for one on every node.

    Of all that may narrow that, only the control plane has a size that can be told.
    """
    required = at(pod, "affinity", "nodeAffinity", "requiredDuringSchedulingIgnoredDuringExecution")
    terms = [tables(term.get("matchExpressions")) for term in tables(at(required, "nodeSelectorTerms"))]
    keys = [{text_at(each, "key") for each in term if each.get("operator") in ("Exists", "In")} for term in terms]
    is_selected = any(at(pod, "nodeSelector", label) is not None for label in _CONTROL_PLANE)
    return _CONTROL_PLANE_NODES if is_selected or (keys and all(each & _CONTROL_PLANE for each in keys)) else None


def _account(pod: Table) -> str:
    return text_at(pod, "serviceAccountName") or text_at(pod, "serviceAccount") or "default"


def _has_token(pod: Table, accounts: Sequence[Table]) -> bool:
    """Whether a pod mounts a token by itself or is given one. Its own setting wins over that of its ServiceAccount."""
    sources = (each for volume in tables(at(pod, "volumes")) for each in tables(at(volume, "projected", "sources")))
    if any("serviceAccountToken" in each for each in sources):
        return True
    own = [each for each in accounts if text_at(each, "metadata", "name") == _account(pod)]
    deciding = [pod] if at(pod, _AUTOMOUNT) is not None else own
    return not deciding or any(at(each, _AUTOMOUNT) is not False for each in deciding)


def _rollout_step(kind: str, spec: Any, key: str) -> str:
    """A rolling update's `maxUnavailable` or `maxSurge`. Anything else replaces all its pods at once."""
    strategy = at(spec, "strategy") or at(spec, "updateStrategy")
    if kind not in ("DaemonSet", "Deployment", "StatefulSet") or text_at(strategy, "type") == "Recreate":
        return "100%"
    if re.fullmatch(r"[0-9]{1,9}%?", given := text_at(strategy, "rollingUpdate", key)):
        return given
    return "25%" if kind == "Deployment" else "1" if key == "maxUnavailable" else "0"


def _value(entry: Table) -> str | None:
    if "valueFrom" not in entry:
        return value if len(value := text_at(entry, "value")) <= _LONGEST_VALUE else None
    field = text_at(entry, "valueFrom", "fieldRef", "fieldPath")
    return HOLE if field and "[" not in field else None


def _hidden_flags(container: Table, environment: Environment) -> Iterator[str]:
    hidden = {f"$({name})" for name, value in environment if value is None}
    for before, word in pairwise(("", *texts(container.get("command")), *texts(container.get("args")))):
        flag, value = word.split("=", 1) if "=" in word else (before, word)
        if flag.startswith("-") and value in hidden:
            yield flag.lstrip("-")


def _expanded(words: Any, environment: Environment) -> tuple[str, ...]:
    """The words with `$(NAME)` filled from the container's environment, as Kubernetes does."""
    is_bounded = sum(word.count("$(") for word in texts(words)) <= _MOST_REFERENCES  # each one copies a value
    known = {name: value if is_bounded and value is not None else HOLE for name, value in environment}
    return tuple(re.sub(r"\$\((\w+)\)", lambda name: known.get(name[1], name[0]), word) for word in texts(words))
