import pytest

from kubeheft._facts import EtcdClient, KubeClient


@pytest.mark.parametrize(
    ("kind", "own_logger", "expected"),
    [
        ("request", True, "KH401 warning, KH402 note"),
        ("item", False, "KH401 warning"),
        ("timer", None, "KH401 warning"),
        ("forever", False, "KH401 note"),
        ("wait", True, ""),
    ],
)
def test_a_repeated_etcd_client(make, verdict, kind, own_logger, expected):
    client = EtcdClient(place=make.place(), library=make.library, repeats=(make.repeat(kind),), own_logger=own_logger)
    assert verdict(client) == expected


def test_two_etcd_clients_from_one_config(make, verdict):
    assert verdict(EtcdClient(place=make.place(), library=make.library, twin=make.place(2))) == "KH401 note"
    assert verdict(EtcdClient(place=make.place(), library=make.library, own_logger=True)) == ""


@pytest.mark.parametrize(
    ("overhead", "kind", "fields", "expected"),
    [
        ("discovery", "reconcile", {}, "KH403 warning"),
        ("discovery", "timer", {"period": 3600}, "KH403 note"),
        ("connections", "reconcile", {}, "KH403 note"),
        ("discovery", "item", {"disjoint": True}, ""),
    ],
)
def test_a_repeated_kubernetes_client(make, verdict, overhead, kind, fields, expected):
    repeats = (make.repeat(kind, **fields),)
    assert verdict(KubeClient(place=make.place(), library=make.library, overhead=overhead, repeats=repeats)) == expected


def test_new_connections_behind_many_tests_are_not_worth_a_note(make, verdict):
    repeats = (make.repeat("timer", doubts=5),)
    assert verdict(KubeClient(place=make.place(), library=make.library, overhead="connections", repeats=repeats)) == ""


@pytest.mark.parametrize(
    ("etcd", "expected"),
    [(None, ""), ("3.4.27", "KH404 warning"), ("3.4.28", ""), ("3.5.9", "KH404 warning"), ("3.5.10", "")],
)
def test_starved_watches(make, verdict, etcd, expected):
    client = EtcdClient(place=make.place(), library=make.library, watch=make.place(2), unbounded_read=make.place(3))
    assert verdict(client, etcd=etcd) == expected
