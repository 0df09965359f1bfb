import pytest

from kubeheft._errors import InputError
from kubeheft._server import describe_versions, format_bytes, load_target, parse_bytes


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (None, "1.24-1.38"),
        ("1.34", "1.34"),
        (" v1.34.3-eks-abc ", "1.34"),
        ("v1.30.2+k3s1", "1.30"),
        ("1.31.x", "1.31"),
        (">=1.29,<1.33", "1.29-1.32"),
        (">= 1.29 < 1.33", "1.29-1.32"),
        (">=1.29.0-0", "1.29-1.38"),
        (">1.30,<=1.32", "1.31-1.32"),
        ("<1.31.0", "1.24-1.30"),
        ("<1.31.2", "1.24-1.31"),
        (">=1.20", "1.24-1.38"),
        (">=1.32,!=1.33", "1.32 and 1.34-1.38"),
        ("1.29-1.31", "1.29-1.31"),
        ("1.34,1.28,1.30", "1.28, 1.30 and 1.34"),
        ("1.40", "1.40"),
        (">1.38", "1.39"),
        ("1.36-1.40", "1.36-1.40"),
        (">=1.36,<1.99", "1.36-1.38"),
    ],
)
def test_kube_version(written, meant):
    assert describe_versions(load_target(written).versions) == meant


@pytest.mark.parametrize(
    "written", ["", "latest", "1", "2.30", "1.3", "1.23", "<1.24", ">1.33,<1.30", "1.30,", "1.\u0663\u0660"]
)
def test_bad_kube_version(written):
    with pytest.raises(InputError, match="Kubernetes version"):
        load_target(written)


@pytest.mark.parametrize(
    ("etcd", "feature", "has"),
    [
        ("3.4.30", "consistent_list_from_cache", False),
        ("3.4.31", "consistent_list_from_cache", True),
        ("3.5.12", "watch_list", False),
        ("v3.5.13", "watch_list", True),
        ("3.5", "watch_list", True),
        ("3.3.27", "etcd_starves_watches", True),
        ("3.4.28", "etcd_starves_watches", False),
        ("3.5.9-0", "etcd_starves_watches", True),
        ("3.5.10", "etcd_starves_watches", False),
        (None, "etcd_starves_watches", False),
    ],
)
def test_etcd_boundaries(etcd, feature, has):
    assert bool(load_target("1.34", etcd).versions_with(feature)) is has


@pytest.mark.parametrize("written", ["", "3", "2.3.8", "new"])
def test_bad_etcd_version(written):
    with pytest.raises(InputError, match="etcd version"):
        load_target(etcd_version=written)


def test_watch_list_skips_a_release():
    assert describe_versions(load_target().versions_with("watch_list")) == "1.32 and 1.34-1.38"


@pytest.mark.parametrize(
    ("count", "text"), [(0, "0 B"), (999, "999 B"), (526_000, "526 kB"), (999_600, "1.0 MB"), (9_960_000, "10 MB")]
)
def test_format_bytes(count, text):
    assert format_bytes(count) == text


def test_parse_bytes():
    assert [parse_bytes(text) for text in ("16Gi", "1.5 GB", "500m", "12")] == [16 << 30, 15 * 10**8, 5 * 10**8, 12]
    with pytest.raises(InputError):
        parse_bytes("-1GB")
