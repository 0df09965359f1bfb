import pytest

from kubeheft._server import changes_per_hour, load_target, parse_url, watch_bytes_per_second

PROFILE = """nodes = 10
namespaces = 4
resources.nodes = { changes_per_hour = 0 }
resources."widgets.example.com" = { count = 100, json_bytes = 950, stored_bytes = 450, changes_per_hour = 36 }
[resources.pods]
count = 200
json_bytes = 1950
stored_bytes = 950
changes_per_hour = 36
shape.metadata_bytes = 450
"""


@pytest.fixture
def target(tmp_path):
    (tmp_path / "c.toml").write_text(PROFILE)
    return load_target(None, None, "c.toml", tmp_path)


@pytest.mark.parametrize(
    ("url", "encoding", "expected"),
    [
        ("/api/v1/pods?watch=true", "json", 4000),  # two changes a second, of 2 kB each
        ("/api/v1/pods?watch=true", "protobuf", 2000),
        ("/api/v1/pods?watch=true&resourceVersion=123", "json", 4000),  # replays nothing, and is sent the same
        ("/api/v1/pods?limit=5", "json", 4000),  # an informer's page size
        ("/api/v1/namespaces/a/pods?watch=true", "json", 1000),
        ("/api/v1/pods?watch=true&fieldSelector=spec.nodeName%3Da", "json", 400),
        ("/api/v1/pods?watch=true&labelSelector=app%3Da", "json", 40),
        ("/apis/example.com/v1/widgets?watch=true", "protobuf", 1000),  # only ever sent as JSON
        ("/api/v1/nodes?watch=true", "json", 0),
    ],
)
def test_each_change_sends_one_matching_object(target, url, encoding, expected):
    assert watch_bytes_per_second(parse_url(url, encoding), target) == pytest.approx(expected)


def test_a_metadata_watch_is_sent_only_that(target):
    assert watch_bytes_per_second(parse_url("/api/v1/pods", "json", True), target) == pytest.approx(1000)


@pytest.mark.parametrize(
    ("url", "rate"),
    [
        ("/api/v1/pods", 36),
        ("/apis/coordination.k8s.io/v1/leases", 360),
        ("/apis/events.k8s.io/v1/events", 2),
        ("/api/v1/secrets", 0.1),
        ("/apis/example.com/v1/gadgets", 1),
    ],
)
def test_a_rate_that_the_profile_leaves_out_is_assumed(target, url, rate):
    assert changes_per_hour(parse_url(url), target.cluster) == rate
