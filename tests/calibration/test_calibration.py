"""The shipped constants and the manual's figures both follow from the recorded measurements."""

from pathlib import Path

import pytest

from bench.calibration import fit, replay, report
from kubeheft._server.memory import constants


def test_constants_are_the_fit_of_the_measurements():
    for shape, stages in fit.fitted_stages().items():
        for stage, row in stages.items():
            assert constants().stages[shape][stage] == pytest.approx(row, rel=0.02, abs=1e-3), (shape, stage)


@pytest.mark.parametrize("table", [report.error_table, replay.informer_table, replay.etcd_client_table])
def test_the_manual_has_the_current_tables(table):
    assert table() in (Path(__file__).parents[2] / "docs/calibration.md").read_text(encoding="utf-8")
