import re

import pytest

from kubeheft._facts import Place
from kubeheft._findings import Finding, Fix
from kubeheft._fix import plan_fixes


def _findings(path, marked, action):
    """The source without its «marks», and a finding with a fix for each marked span."""
    parts = re.split("[«»]", marked)
    findings = []
    for index in range(1, len(parts), 2):
        start, end = (len("".join(parts[:count]).encode()) for count in (index, index + 1))
        place = Place(str(path), 1, 1, 1, 1, 1, start, end)
        fix = Fix(action, place, "fix it", safe=action == "quote-version")
        findings.append(Finding(code="KH", name="", severity="note", place=place, message="", advice="", fix=fix))
    return "".join(parts), findings


@pytest.fixture
def marked_findings():
    return _findings


@pytest.fixture
def fixed():
    def run(name, marked, action, encoding="utf-8"):
        source, findings = _findings(name, marked, action)
        rewrites = plan_fixes(findings, unsafe=True, unsaved={name: source.encode(encoding)})
        return rewrites[0].after.decode(encoding) if rewrites else None

    return run
