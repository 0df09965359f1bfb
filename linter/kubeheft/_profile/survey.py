"""Goes through every resource of a cluster."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import asdict

from kubeheft._errors import InputError
from kubeheft._profile.connection import Connection, RefusedError
from kubeheft._profile.discovery import Served, discover
from kubeheft._profile.sampling import count_objects, mean_object, namespace_names
from kubeheft._server import load_target

_DEFINITIONS = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions"

ResourceTable = dict[str, int | list[str] | dict[str, float]]  # one resource's table in a profile


class MeasuredCluster(Struct, frozen=True):
    kube_version: str | None
    resources: dict[str, ResourceTable]
    skipped: dict[str, str]  # with the reason
    readable: dict[str, tuple[Served, int]]  # the resources that have objects which may be read, with their number


class _ServerVersion(Struct, rename="camel"):
    git_version: str


class _Field(Struct, rename="camel"):
    json_path: str


class _DefinedVersion(Struct, rename="camel"):
    selectable_fields: list[_Field] = []


class _Spec(Struct):
    versions: list[_DefinedVersion]


class _Definition(Struct):
    spec: _Spec


def survey(connection: Connection, sample_secrets: bool, progress: Callable[[int, int], None]) -> MeasuredCluster:
    try:
        version = connection.get(_ServerVersion, "/version").git_version
        served, skipped = discover(connection)
    except RefusedError as refusal:
        raise connection.fail(f"asking for its version and resources: {refusal}") from None
    namespaces: list[str] = []
    with suppress(RefusedError, KeyError):  # then sizes come from the start of each list alone
        namespaces = namespace_names(connection, served["namespaces"])

    resources: dict[str, ResourceTable] = {}
    readable: dict[str, tuple[Served, int]] = {}
    for done, (key, resource) in enumerate(served.items()):
        progress(done, len(served))
        try:
            count = count_objects(connection, resource)
            sample = count > 0 and (sample_secrets or key != "secrets")
            resources[key] = _measure(connection, key, resource, count, namespaces, sample)
            if sample:
                readable[key] = resource, count
        except RefusedError as refusal:
            skipped[key] = str(refusal)
    if not resources:
        raise connection.fail("this user may list no resource; the manual has a ClusterRole to bind")
    return MeasuredCluster(_if_modelled(version, skipped), _implied(resources, skipped) | resources, skipped, readable)


def _measure(
    connection: Connection, key: str, served: Served, count: int, namespaces: Sequence[str], sample: bool
) -> ResourceTable:
    entry: ResourceTable = {"count": count}
    if sample:
        entry["json_bytes"], entry["stored_bytes"], shape = mean_object(connection, served, count, namespaces)
        entry["shape"] = {part: round(mean, 1) for part, mean in asdict(shape).items()}
    if not served.built_in:
        with suppress(RefusedError):  # an aggregated API has no definition
            versions = connection.get(_Definition, f"{_DEFINITIONS}/{key}").spec.versions
            if fields := {field.json_path.removeprefix(".") for each in versions for field in each.selectable_fields}:
                entry["selectable_fields"] = sorted(fields)
    return entry


def _implied(resources: dict[str, ResourceTable], skipped: dict[str, str]) -> dict[str, ResourceTable]:
    """Counts that follow from the rest, where the default preset would make up others."""
    implied: dict[str, ResourceTable] = {}
    for key in load_target().cluster.collections:
        plural, _, group = key.partition(".")
        if group == "metrics.k8s.io" and plural in resources:
            implied[key] = {"count": resources[plural]["count"]}
        elif group and key not in skipped and group not in skipped:
            implied[key] = {"count": 0}
    return implied


def _if_modelled(version: str, skipped: dict[str, str]) -> str | None:
    try:
        load_target(version)
    except InputError:
        skipped["the server version"] = f"{version!r} is not modelled"
        return None
    return version
