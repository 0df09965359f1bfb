"""A survey as the text of a profile."""

import json

from kubeheft._profile.survey import Survey
from kubeheft._server import DEFAULT_PRESET
from kubeheft._server.profile_file import SCHEMA


def profile_text(survey: Survey) -> str:
    lines = [f"# Written by `kubeheft profile`. What is left out comes from the {DEFAULT_PRESET} preset."]
    lines += (f"# Skipped: {json.dumps(name)}: {reason}" for name, reason in sorted(survey.skipped.items()))
    lines.append(f"schema = {SCHEMA}")
    if survey.kube_version:
        lines.append(f"kube_version = {json.dumps(survey.kube_version)}")
    lines += (f"{key} = {survey.resources[key]['count']}" for key in ("nodes", "namespaces") if key in survey.resources)
    for key, entry in sorted(survey.resources.items()):
        lines += ["", f"[resources.{key if key.isalnum() and key.isascii() else json.dumps(key)}]"]
        lines += (f"{name} = {json.dumps(value)}" for name, value in entry.items())
    return "\n".join(lines) + "\n"
