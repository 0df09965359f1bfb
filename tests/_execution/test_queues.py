"""Resyncs, timers that feed a work queue, and loops over what a lister holds."""

import pytest

from tests._execution.shipping import cost, listing
from tests._execution.test_walk import ship

CONTROLLER = """type Controller struct { queue workqueue.Interface }
func (c *Controller) put(object any) { c.queue.Add(object) }
func (c *Controller) next() bool {
key, quit := c.queue.Get(); if quit { return false }
defer c.queue.Done(key)
if _, ok := key.(string); !ok { return true }
%s
return true }"""
SECRETS = listing("Secrets", '"a"')
UPDATED = "nodes.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{UpdateFunc: func(old, now any) { %s }})"
EACH_NODE = "all, _ := nodes.Lister().List(labels.Everything()); for _, node := range all { %s }"
EVERY_TWO_MINUTES = "go wait.Until(func() { %s }, 2*time.Minute, nil)"


def live(repo, resync, setup, work=SECRETS):
    factory = f"nodes := informers.NewSharedInformerFactory(cs, {resync}).Core().V1().Nodes()"
    controller = "c := &Controller{queue: workqueue.New()}"
    ship(repo, factory, controller, setup, "for c.next() {}", beside=CONTROLLER % work)
    [request] = (each for each in cost(repo)["requests"] if each["source"] == "live")
    return request["when"], request["per_minute"]


@pytest.mark.parametrize(
    ("resync", "setup", "expected"),
    [
        ("10*time.Minute", UPDATED % "c.put(now)", ("timer", 400)),
        ("0", UPDATED % "c.put(now)", ("event", None)),
        ("10*time.Minute", UPDATED % "if !reflect.DeepEqual(old, now) { c.put(now) }", ("event", None)),
        ("0", EVERY_TWO_MINUTES % 'c.put("all")', ("timer", 0.5)),
        ("0", EVERY_TWO_MINUTES % (EACH_NODE % "c.queue.Add(node.Name)"), ("timer", 2000)),
        ("0", EVERY_TWO_MINUTES % 'workqueue.New().Add("all")', ("event", None)),
    ],
)
def test_a_worker_runs_as_often_as_its_queue_is_fed(repo, resync, setup, expected):
    assert live(repo, resync, setup) == expected


def test_a_resync_does_not_get_past_a_test_for_change(repo):
    work = f"if differs(key) {{ {SECRETS} }}"
    assert live(repo, "10*time.Minute", UPDATED % "c.put(now)", work) == ("event", None)


def test_a_handler_that_sends_by_itself_is_resynced_too(repo):
    assert live(repo, "10*time.Minute", UPDATED % SECRETS, work="") == ("timer", 400)


def test_a_loop_over_a_lister_goes_round_for_each_of_its_objects(repo):
    assert live(repo, "0", EVERY_TWO_MINUTES % (EACH_NODE % SECRETS), work="") == ("timer", 2000)


WORKER = """type Worker struct { kick, other chan int }
func (w *Worker) Run() { for { select { case <-w.kick: %s; case <-w.other: %s } } }"""


@pytest.mark.parametrize(
    ("send", "is_its_case", "expected"),
    [
        ("w.kick <- 1", True, ("timer", 6)),
        ("select { case w.kick <- 1: default: }", True, ("timer", 6)),
        ("if changed() { w.kick <- 1 }", True, ("event", None)),
        ("w.kick <- 1", False, ("event", None)),
    ],
)
def test_a_timer_reaches_a_worker_through_a_channel(repo, send, is_its_case, expected):
    cases = (SECRETS, "println()") if is_its_case else ("println()", SECRETS)
    start = "w := &Worker{kick: make(chan int), other: make(chan int)}; go w.Run()"
    ship(repo, start, f"for range time.Tick(10*time.Second) {{ {send} }}", beside=WORKER % cases)
    assert [(each["when"], each["per_minute"]) for each in cost(repo)["requests"]] == [expected]
