import pytest

from kubeheft._facts import UNKNOWN, UNSET, Interest, Option, Override, Resource, WatchListSetting

OFF = WatchListSetting("/app", enabled=False, library_version="v0.33.1")


@pytest.mark.parametrize(
    ("enabled", "kube", "etcd", "expected"),
    [
        (False, None, None, "KH301 note"),
        (False, "1.32", None, "KH301 error"),
        (False, "1.34", None, "KH301 note"),
        (False, "1.33", None, ""),
        (False, "1.31", None, ""),
        (False, "1.34", "3.5.12", ""),
        (None, None, None, "KH301 note"),
        (True, None, None, ""),
    ],
)
def test_watch_list(make, verdict, enabled, kube, etcd, expected):
    assert verdict(make.informer(watch_list=WatchListSetting("/app", enabled)), kube=kube, etcd=etcd) == expected


def test_a_size_that_rests_on_an_unseen_selector_says_so(make, check):
    [unseen], [plain] = (check(make.informer(watch_list=OFF, label_selector=each)) for each in (UNKNOWN, UNSET))
    assert unseen.message.endswith("(20 MB). The estimate rests on a guess: a selector that matches 1% of the objects")
    assert plain.message.endswith("(2.0 GB)")


def test_each_module_is_reported_once_on_its_costliest_informer(make, check):
    other = make.informer("roles", place=make.place(3), watch_list=WatchListSetting("/other", enabled=False))
    findings = check(make.informer("nodes", watch_list=OFF), make.informer(place=make.place(2), watch_list=OFF), other)
    assert [(each.place.line, each.module) for each in findings] == [(2, "/app"), (3, "/other")]


@pytest.mark.parametrize(
    ("resource", "fields", "expected"),
    [
        ("secrets", {}, "KH302 warning"),
        ("secrets", {"watch_list": OFF}, "KH302 warning, KH301 note"),
        ("secrets", {"label_selector": "a=b"}, ""),
        ("secrets", {"scope": "unknown"}, ""),
        ("secrets", {"metadata_only": True}, ""),
        ("pods", {}, ""),
        ("secrets", {"hidden": True}, "KH303 warning"),
        ("secrets", {"hidden": True, "scope": "namespace"}, ""),
        ("roles", {"hidden": True}, ""),
        ("events", {"watch_list": OFF}, ""),
        ("nodes", {"relist_period": Option(("10",))}, "KH305 warning"),
        ("nodes", {"relist_period": Option(("0",))}, ""),
    ],
)
def test_one_informer(make, verdict, resource, fields, expected):
    assert verdict(make.informer(resource, **fields)) == expected


def test_a_node_agent_is_weighed_on_every_node(make, verdict):
    own = Interest("name", make.place(5), is_own_node=True)
    assert verdict(make.informer("nodes", interest=own)) == "KH302 error"
    assert verdict(make.informer("nodes", interest=own, field_selector="metadata.name=a")) == ""


def test_duplicates(make, verdict):
    assert verdict(make.informer(twin=make.place(5))) == "KH304 error"
    assert verdict(make.informer(None, repeats=(make.repeat("request"),))) == "KH304 note"
    assert verdict(make.informer(repeats=(make.repeat("item", disjoint=True),))) == ""


def test_overridden_options(make, verdict):
    def override(line, kind):
        return Override(place=make.place(line), library=make.library, kind=kind, resource=Resource("roles"))

    lists, watches = override(1, "list-options-dropped"), override(2, "watch-options-dropped")
    assert verdict(lists) == "KH305 note"
    assert verdict(lists, watches) == verdict(override(1, "watch-version-overwritten")) == "KH305 warning"
