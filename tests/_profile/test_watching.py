import pytest

from kubeheft._profile.watching import hourly_rate


@pytest.mark.parametrize(
    ("key", "objects", "changes", "rate"),
    [
        pytest.param("pods", 600, 30, 3, id="enough changes"),
        pytest.param("configmaps", 3, 6, 120, id="few objects that are busy"),
        pytest.param("configmaps", 3, 0, None, id="quiet, as assumed"),
        pytest.param("configmaps", 3, 1, None, id="one change by chance"),
        pytest.param("pods", 600, 2, 0.2, id="far fewer than assumed"),
        pytest.param("pods", 600, 0, 0.1, id="none counts as one"),
    ],
)
def test_what_a_minute_is_evidence_of(key, objects, changes, rate):
    assert hourly_rate(key, objects, changes, 60) == rate
