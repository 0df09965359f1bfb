"""The shipped constants and the manual's figures both follow from the recorded measurements."""

from pathlib import Path

import pytest

from bench.calibration import fit, replay, report, watches
from bench.calibration.samples import read_rows
from kubeheft._server.memory import constants


def test_constants_are_the_fit_of_the_measurements():
    for shape, stages in fit.fitted_stages().items():
        for stage, row in stages.items():
            assert constants().stages[shape][stage] == pytest.approx(row, rel=0.02, abs=1e-3), (shape, stage)


def test_watch_traffic_is_within_a_tenth_of_the_bytes_counted():
    rows = read_rows("watches", watches.Watched)
    assert {(row.dataset, row.watchers) for row in rows} >= {("pods", 2), ("pods", 8), ("nodes", 2), ("nodes", 8)}
    for row in rows:
        assert row.predicted == pytest.approx(row.counted, rel=0.1), row


@pytest.mark.parametrize("table", [report.error_table, replay.informer_table, watches.table, replay.etcd_client_table])
def test_the_manual_has_the_current_tables(table):
    assert table() in (Path(__file__).parents[2] / "docs/calibration.md").read_text(encoding="utf-8")
