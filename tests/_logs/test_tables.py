"""Tables as query engines and spreadsheets save them."""

import json

import pytest

from tests.logs import audit


def counts(report):
    return [each["count"] for each in report["groups"]]


@pytest.mark.parametrize("column", ["request_count", "Total Requests", "count()", "count_", "hits", "doc_count", "cnt"])
def test_names_for_the_count(repo, column):
    assert counts(audit(repo, f"user,uri,bytes,{column}\na,/api/v1/pods,12,25000\n")) == [25000]


@pytest.mark.parametrize(
    ("cell", "count"),
    [
        ("25,000", 25_000),
        ("25\u202f000", 25_000),
        ("25'000", 25_000),
        ("25000.0", 25_000),
        ("25000,00", 25_000),
        ("25,000.00", 25_000),
        ("1.234.567", 1_234_567),
        ("12,34,567", 1_234_567),
        ("2.5E+04", 25_000),
        ("0", 0),
    ],
)
def test_spellings_of_a_count(repo, cell, count):
    [group] = audit(repo, f'uri,count\n/api/v1/pods,"{cell}"\n')["groups"]
    assert (group["count"], group["served"]) == (count, count)


@pytest.mark.parametrize("cell", ["25.000", "25,000", "2,5", "25k", "-3", "", "n/a", "1e99"])
def test_a_count_in_doubt_stops_the_run(repo, cell):
    repo.write("table.csv", f"uri;count\n/api/v1/nodes;1\n/api/v1/pods;{cell}\n")
    assert f"table.csv:3: {cell!r} in column 'count'" in repo.refusal("audit", "table.csv")


@pytest.mark.parametrize("header", ["uri,count,requests", "uri,count,count"])
def test_two_counts_stop_the_run(repo, header):
    repo.write("table.csv", f"{header}\n/api/v1/pods,1,2\n")
    assert "rename or remove one" in repo.refusal("audit", "table.csv")


@pytest.mark.parametrize(
    ("table", "said"),
    [
        ("uri,f0_\n/api/v1/pods,900\n", "numbers under 'f0_' are not used"),
        (json.dumps([{"uri": "/api/v1/pods", "anzahl": 900}]), "numbers under 'anzahl' are not used"),
        (json.dumps([{"uri": "/api/v1/pods", "count": 0}, {"uri": "/api/v1/pods"}]), "only some rows have a count"),
        ("uri,timestamp\n/api/v1/pods,01/02/2026\n", "'01/02/2026' in column 'timestamp' is not a time"),
        ("uri,status\n/api/v1/pods,Failure\n", "'Failure' in column 'status'"),
        ("uri,count\n/api/v1/pods,1\n/api/v1/nodes,25,000\n", "fewer cells than the header"),
        ("user,uri,count\na,/api/v1/pods,1\nTotal,,1\n", "no request URI (first: line 3)"),
        ("Top lists\n\nuri,count\n/api/v1/pods,1\n", "1 record: above the header"),
        ("uri,stage,count\n/api/v1/pods,RequestReceived,1\n/api/v1/pods,responsecomplete,1\n", "a stage before"),
    ],
    ids=range(9),
)
def test_what_is_not_used_is_named(repo, table, said):
    report = audit(repo, table)
    [warning] = report["files"][0]["warnings"]
    assert (counts(report), said in warning, warning in repo.run("audit", "audit.log").err) == ([1], True, True)


def test_a_remark_beside_the_uri_is_no_wrapper(repo):
    assert counts(audit(repo, "sep=;\ruri;message;count\r/api/v1/pods;slow;4\r;;\r")) == [4]


@pytest.mark.parametrize(
    ("cells", "lacks"), [("path\n/api/v1/pods", True), ("path,query\n/api/v1/pods,limit=5", False)]
)
def test_a_path_alone_does_not_say_that_there_was_no_query(repo, cells, lacks):
    report = audit(repo, cells)
    assert ("query" in report["lacks"], "limit=5" in report["groups"][0]["url"]) == (lacks, not lacks)


@pytest.mark.parametrize(
    "time", ["2026-03-01 15:00:00+01:00", "2026-03-01 14:00:00 UTC", "1772373600", "1772373600000"]
)
def test_spellings_of_a_time(repo, time):
    assert audit(repo, f"timestamp,uri\n{time},/api/v1/pods\n")["start"] == "2026-03-01T14:00:00.000Z"
