"""A survey as the text of a profile."""

import json

from kubeheft._profile.survey import MeasuredCluster
from kubeheft._profile.watching import Watched
from kubeheft._server import DEFAULT_PRESET
from kubeheft._server.profile_file import SCHEMA


def profile_text(survey: MeasuredCluster, watched: Watched | None) -> str:
    lines = [f"# Written by `kubeheft profile`. What is left out comes from the {DEFAULT_PRESET} preset."]
    lines += (f"# Skipped: {json.dumps(name)}: {reason}" for name, reason in sorted(survey.skipped.items()))
    if watched:
        lines.append(f"# Watched for {watched.seconds} s. A resource with no changes_per_hour keeps its assumed rate.")
    lines.append(f"schema = {SCHEMA}")
    if survey.kube_version:
        lines.append(f"kube_version = {json.dumps(survey.kube_version)}")
    lines += (f"{key} = {survey.resources[key]['count']}" for key in ("nodes", "namespaces") if key in survey.resources)
    for key, entry in sorted(survey.resources.items()):
        lines += ["", f"[resources.{key if key.isalnum() and key.isascii() else json.dumps(key)}]"]
        lines += (f"{name} = {json.dumps(value)}" for name, value in entry.items())
        if watched and key in watched.rates:
            lines.append(f"changes_per_hour = {watched.rates[key]}")
    return "\n".join(lines) + "\n"
