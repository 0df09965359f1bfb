"""Advice speaks of a cache only if the program that sends the request has it."""

import pytest

from tests._execution.shipping import go_main, listing, write

NARROW = (
    'only := informers.WithTweakListOptions(func(o *metav1.ListOptions) { o.LabelSelector = "app=a" })',
    "factory := informers.NewSharedInformerFactoryWithOptions(cs, 0, only)",
    "factory.Core().V1().Pods().Informer()",
    "factory.Start(nil)",
)
POLL = ("for {", listing("Pods"), "time.Sleep(10 * time.Second)", "}")


@pytest.mark.parametrize(("own", "other", "is_told"), [(NARROW, (), True), ((), NARROW, False)])
def test_a_narrow_cache_is_named_to_its_own_program_alone(repo, own, other, is_told):
    write(repo, {"poller/main.go": go_main(*own, *POLL), "other/main.go": go_main(*other)})
    (finding,) = repo.run("check", "--format", "json", "--select", "KH202").json["findings"]
    assert ("present cache" in str(finding)) == is_told
