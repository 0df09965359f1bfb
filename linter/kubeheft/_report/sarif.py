"""SARIF 2.1.0."""

import os
import re
from urllib.parse import quote

from kubeheft import __version__
from kubeheft._facts import Place
from kubeheft._findings import Fix
from kubeheft._report.fixes import edits_in
from kubeheft._report.json import Json, dumped
from kubeheft._report.review import fingerprint, paragraphs
from kubeheft._report.terminal import printable
from kubeheft._report.words import relative
from kubeheft._rules import RULES, Rule
from kubeheft._rules.reference import describe
from kubeheft._run.check import Outcome, Reported
from kubeheft._run.survey import Survey

_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_INDEX = {rule.code: index for index, rule in enumerate(RULES)}


def sarif(outcome: Outcome) -> str:
    skipped = outcome.survey.skipped
    notifications = [
        *(_notification("error", f"Not checked: {each.reason}", each.path) for each in skipped),
        *(_notification("note", each.message, each.path, region={"startLine": each.line}) for each in outcome.notices),
    ]
    run = {
        "tool": {"driver": {"name": "kubeheft", "version": __version__, "rules": [_rule(rule) for rule in RULES]}},
        "invocations": [
            {"executionSuccessful": outcome.survey.is_trusted, "toolExecutionNotifications": notifications}
        ],
        "columnKind": "unicodeCodePoints",
        "results": [_result(outcome.survey, entry) for entry in outcome.entries],
    }
    return dumped({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(rule: Rule) -> Json:
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": rule.summary},
        "help": {"text": rule.explanation or rule.summary, "markdown": describe(rule)},
        "defaultConfiguration": {"enabled": rule.default},
        "properties": {"tags": ["performance", "kubernetes", rule.pack]},
    }


def _result(survey: Survey, entry: Reported) -> Json:
    finding = entry.finding
    return {
        "ruleId": finding.code,
        "ruleIndex": _INDEX[finding.code],
        "level": finding.severity,
        "message": _message("\n".join(paragraphs(finding))),
        "locations": [_location(finding.place)],
        "relatedLocations": [
            {"id": number, **_location(step.place), "message": _message(printable(step.note))}
            for number, step in enumerate(finding.via, 1)
        ],
        "partialFingerprints": {"kubeheft/v1": fingerprint(entry)},
        **(_fixes(survey, finding.fix) if finding.fix else {}),
    }


def _fixes(survey: Survey, fix: Fix) -> Json:
    replacements = [
        {
            "deletedRegion": {
                "startLine": edit.line,
                "startColumn": edit.column,
                "endLine": edit.end_line,
                "endColumn": edit.end_column,
            },
            "insertedContent": {"text": edit.text},
        }
        for edit in edits_in(survey, fix)
    ]
    change = {"artifactLocation": _artifact(fix.place.path), "replacements": replacements}
    title = fix.title if fix.safe else f"{fix.title} (unsafe: it changes how fresh the read is)"
    return {"fixes": [{"description": _message(title), "artifactChanges": [change]}]} if replacements else {}


def _notification(level: str, text: str, path: str, **more: Json) -> Json:
    return {"level": level, "message": _message(printable(text)), "locations": [_physical(path, **more)]}


def _message(text: str) -> Json:
    """A SARIF message with the text escaped: brackets would start a link, and braces a placeholder."""
    return {"text": re.sub(r"[\\\[\]]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}


def _location(place: Place) -> Json:
    region: Json = {
        "startLine": place.line,
        "startColumn": place.column,
        "endColumn": max(place.end_column, place.column),
    }
    return _physical(place.path, region=region)


def _physical(path: str, **more: Json) -> Json:
    return {"physicalLocation": {"artifactLocation": _artifact(path), **more}}


def _artifact(path: str) -> Json:
    return {"uri": quote(os.fsencode(relative(path)))}
