"""A small file cannot expand without end."""

import gzip
import json

import pytest

from kubeheft._logs import budget, files
from tests.logs import ON_A_NODE, audit, http_line, lines, request

EVENT = lines(request("/api/v1/pods"))
BOMBS = {
    "empty lines": (EVENT, "\n"),
    "one endless line": (EVENT, "x"),
    "junk": (EVENT, "{x\n"),
    "one event": (EVENT, EVENT),
    "the server's line": ("", http_line(1)),
    "rows": ("uri\n", "/api/v1/pods\n"),
    "wrappers": (EVENT, json.dumps({"items": [{"records": [[]] * 100}] * 100}) + "\n"),
    "documents": ("", "{\n}"),
}


@pytest.fixture(autouse=True)
def small_slack(monkeypatch):
    monkeypatch.setattr(budget, "SLACK", 2_000_000)


@pytest.mark.parametrize("kind", BOMBS)
def test_a_bomb_is_refused(repo, kind):
    head, unit = BOMBS[kind]
    data = gzip.compress((head + unit * (20_000_000 // len(unit))).encode())
    repo.write("audit.gz", data)
    assert "audit.gz" in (said := repo.refusal("audit", "audit.gz"))
    assert "past the limit for a log" in said


def test_on_standard_input_too(repo):
    result = repo.run("audit", "-", stdin=EVENT + "\n" * 1_000_000)
    assert (result.status, "standard input: it expands past the limit" in result.err) == (2, True)


def test_many_small_files_share_the_budget(repo):
    for n in range(5):
        repo.write(f"logs/{n}.gz", gzip.compress((EVENT + "\n" * 2000).encode()))
    assert repo.run("audit", "logs/0.gz").status == 0
    assert "past the limit" in repo.refusal("audit", "logs")


def test_a_real_log_pays_its_way(repo):
    text = lines(*(request(ON_A_NODE.format(n % 9), at=n) for n in range(10_000)))
    assert len(text) > 3 * budget.SLACK > files.BLOCK
    assert audit(repo, gzip.compress(text.encode()))["groups"][0]["count"] == 10_000
