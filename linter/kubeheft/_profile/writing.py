"""A survey as the text of a profile."""

import json

import tomli_w

from kubeheft._profile.survey import MeasuredCluster
from kubeheft._profile.watching import Watched
from kubeheft._server import DEFAULT_PRESET
from kubeheft._server.profile_file import SCHEMA


def profile_text(survey: MeasuredCluster, watched: Watched | None) -> str:
    lines = [f"# Written by `kubeheft profile`. What is left out comes from the {DEFAULT_PRESET} preset."]
    lines += (f"# Skipped: {json.dumps(name)}: {reason}" for name, reason in sorted(survey.skipped.items()))
    if watched:
        lines.append(f"# Watched for {watched.seconds} s. A resource with no changes_per_hour keeps its assumed rate.")
    resources: dict[str, dict[str, object]] = {key: {**entry} for key, entry in sorted(survey.resources.items())}
    for key, rate in watched.rates.items() if watched else ():
        resources[key]["changes_per_hour"] = rate
    version = {"kube_version": survey.kube_version} if survey.kube_version else {}
    counts: dict[str, object] = {key: resources[key]["count"] for key in ("nodes", "namespaces") if key in resources}
    return "\n".join([*lines, tomli_w.dumps({"schema": SCHEMA, **version, **counts, "resources": resources})])
