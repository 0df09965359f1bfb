"""Asks kubeheft about a project, and judges each answer against what the program did."""

import contextlib
import io
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kubeheft._cli.group import run
from lab.oracle.observe import Observed

Entry = Mapping[str, Any]  # one of the `requests` of `kubeheft cost`
TOLERANCE = 2


def predict(folder: Path) -> list[Entry]:
    options = ["--format", "json", "--kube-version", "1.33", "--no-cache", "--jobs", "1"]
    output, notes = io.StringIO(), io.StringIO()
    with contextlib.chdir(folder), contextlib.redirect_stdout(output), contextlib.redirect_stderr(notes):
        status = run(["cost", ".", *options])
    if status not in (0, 1):
        raise RuntimeError(f"kubeheft ended with status {status}:\n{notes.getvalue()}")
    requests: list[Entry] = json.loads(output.getvalue())["requests"]
    return requests


def judge(observed: Observed, entries: Sequence[Entry]) -> str:
    """Says right, unknown or wrong of the entries for one line."""
    whens = {entry.get("when", "unknown") for entry in entries}
    rates = [entry.get("per_minute") for entry in entries if entry.get("when") == "timer"]
    rate, seen = sum(filter(None, rates)), observed.per_minute or 0
    if rate > seen * TOLERANCE:  # what is unknown beside it could only add to that
        return "wrong"
    if "unknown" in whens or None in rates:
        return "unknown"
    # A line is what its busiest entry is. Nothing in these programs waits for an event.
    when = next((each for each in ("event", "timer", "start", "error") if each in whens), "off")
    if when == observed.when == "timer":
        return "right" if rate * TOLERANCE >= seen else "wrong"
    # A retry at the start is sent then, and again on an error, so either word is true of it.
    return "right" if when == observed.when or (when == "error" and observed.retried) else "wrong"
