"""Code that looks like a poll, a tight retry or a handler, beside the real thing."""

import pytest

from tests._execution.shipping import cost, go_file, go_main, listing, write
from tests._execution.test_walk import NODES, POLL, sent, ship, ship_script

TICK = "for range time.Tick(time.Second) { %s }"


def warned(repo, code):
    return [each["code"] for each in repo.findings("--select", code) if each["severity"] != "note"]


@pytest.mark.parametrize(
    ("round_", "when"),
    [
        (f"for name := range pending {{ delete(pending, name); {NODES} }}", "event"),
        (f"for name := range pending {{ {NODES}; if done(name) {{ delete(pending, name) }} }}", "timer"),
        (
            "var due []string; for name := range pending { delete(pending, name); due = append(due, name) }\n"
            f"for range due {{ {NODES} }}",
            "event",
        ),
    ],
)
def test_a_timer_that_drains_a_table_runs_as_often_as_that_is_filled(repo, round_, when):
    ship(repo, TICK % round_, beside="var pending = load()")
    assert sent(repo)[0] == when


@pytest.mark.parametrize(("taken", "when"), [("del pending[name]", "event"), ("print(name)", "timer")])
def test_a_script_that_drains_a_table(repo, taken, when):
    loop = f"    while True:\n        time.sleep(1)\n        for name in list(pending):\n            {taken}\n"
    ship_script(repo, f"pending = load()\ndef main():\n{loop}            api.list_node()")
    assert sent(repo)[0] == when


def test_a_check_before_the_stamp_leaves_a_cache_its_lifetime(repo):
    get = f"""var until time.Time
func get() error {{
    if time.Now().Before(until) {{ return nil }}
    nodes, _ := {NODES}
    if len(nodes.Items) == 0 {{ return context.Canceled }}
    until = time.Now().Add(30*time.Second)
    return nil
}}"""
    ship(repo, TICK % "get()", beside=get)
    assert sent(repo) == ("timer", 2)


def test_a_start_method_that_the_program_calls_runs_once(repo):
    ship(
        repo,
        "(&Agent{}).Start(nil)",
        beside=f"type Agent struct{{}}\nfunc (*Agent) Start(context.Context) error {{ {POLL} }}",
    )
    assert sent(repo) == ("timer", 60)


@pytest.mark.parametrize(("results", "when"), [("(*Reply, error)", "event"), ("error", "start")])
def test_only_a_method_that_replies_is_an_rpc(repo, results, when):
    method = f"type S struct{{}}\nfunc (*S) Scan(c context.Context, r *ScanRequest) {results} {{ {NODES} }}"
    ship(repo, "(&S{}).Scan(nil, nil)", beside=method)
    assert sent(repo)[0] == when


@pytest.mark.parametrize(("guard", "is_tight"), [("d <= 0", False), ("hurry()", True)])
def test_a_sleep_that_skips_an_empty_pause_is_a_pause(repo, guard, is_tight):
    sleep = f"func sleep(d time.Duration) {{ if {guard} {{ return }}; time.Sleep(d) }}"
    ship(repo, f"for {{ _, err := {NODES}; if err != nil {{ sleep(backoff()); continue }}; return }}", beside=sleep)
    assert warned(repo, "KH203") == ["KH203"] * is_tight


@pytest.mark.parametrize(("call", "is_tight"), [('kopf.warn(body, reason="a")', False), ('api.read_node("a")', True)])
def test_an_event_that_kopf_queues_cannot_fail(repo, call, is_tight):
    attempt = (
        f"        try:\n            {call}\n            time.sleep(5)\n        except Exception:\n            pass"
    )
    ship_script(repo, f"import kopf\ndef main():\n    while True:\n{attempt}")
    assert warned(repo, "KH203") == ["KH203"] * is_tight


def test_a_loop_has_the_size_that_its_caller_gives_it(repo):
    beside = """func show(names []string) {
    for _, name := range names { println(cs.CoreV1().Nodes().Get(nil, name, metav1.GetOptions{})) }
}
func handle(w http.ResponseWriter, r *http.Request) { show([]string{r.Host}) }"""
    lines = (
        f"all, _ := {NODES}",
        "var names []string",
        "for _, each := range all.Items { names = append(names, each.Name) }",
    )
    ship(repo, *lines, "show(names)", "serve(handle)", beside=beside)
    [finding] = repo.findings("--select", "KH205")
    assert finding["message"].endswith("that a list has just returned")


@pytest.mark.parametrize(("guard", "codes"), [("", ["KH304"]), ("if known(request) { return ctrl.Result{}, nil }", [])])
def test_an_informer_behind_a_test_may_be_built_once(repo, guard, codes):
    head = "type R struct{}\nfunc (r *R) Reconcile(c context.Context, request ctrl.Request) (ctrl.Result, error) {"
    built = "informers.NewSharedInformerFactory(cs, 0).Core().V1().Pods().Informer()"
    write(repo, {"a.go": go_file(head, guard, built, "return ctrl.Result{}, nil }", package="a")})
    assert warned(repo, "KH304") == codes


def test_a_sub_command_that_returns_has_no_part_in_what_follows(repo):
    lines = (
        "flag.Parse(); args := flag.Args()",
        'if len(args) > 0 { switch args[0] { case "lint":',
        f'for _, each := range args[1:] {{ if each == "strict" {{ println() }} }}; {listing("Services")}; return }} }}',
        POLL,
    )
    write(repo, {"cmd/agent/main.go": go_main(*lines)})
    found = {each["resource"]: each["programs"] for each in cost(repo)["requests"]}
    assert (found["nodes"], "agent lint" in found["services"]) == (["agent"], True)


@pytest.mark.parametrize(("folder", "severity"), [("internal/scan", "note"), ("pkg/scan", "error")])
def test_a_function_that_nothing_can_call_is_a_note(repo, folder, severity):
    scan = go_file("var cs kubernetes.Interface", "func Used() {}", f"func Scan() {{ {POLL} }}", package="scan")
    main = f'package main\nimport "example.com/app/{folder}"\nfunc main() {{ scan.Used() }}\n'
    write(repo, {f"{folder}/scan.go": scan, "main.go": main})
    assert [each["severity"] for each in repo.findings("--select", "KH202")] == [severity]


@pytest.mark.parametrize(("guard", "is_tight"), [("stopped", False), ("is_patient()", True)])
def test_a_helper_that_stops_the_loop_ends_the_retries(repo, guard, is_tight):
    stop = f"stopped = False\ndef stop():\n    global stopped\n    if {guard}:\n        return\n    stopped = True"
    attempt = "        try: api.list_node(); time.sleep(5)\n        except Exception: stop()"
    ship_script(repo, f"{stop}\ndef main():\n    while not stopped:\n{attempt}")
    assert warned(repo, "KH203") == ["KH203"] * is_tight


WORKER = """type W struct { pending []string; dirty bool; last time.Time }
func (w *W) Add(name string) { w.pending = append(w.pending, name); w.dirty = true }
func (w *W) take() bool { was := w.dirty; w.dirty = false; return was }
func (w *W) due() bool { if time.Since(w.last) < time.Minute { return false }; w.last = time.Now(); return true }
func (w *W) Run() { for range time.Tick(time.Second) { %s } }"""


@pytest.mark.parametrize(
    ("round_", "expected"),
    [
        (f"batch := w.pending; w.pending = nil; for range batch {{ {NODES} }}", ("event", None)),
        (f"batch := w.pending; for range batch {{ {NODES} }}", ("timer", 60)),
        (f"if len(w.pending) == 0 {{ continue }}; {NODES}; w.pending = w.pending[:0]", ("event", None)),
        (f"for w.dirty {{ {NODES}; time.Sleep(time.Second) }}; w.dirty = false", ("timer", 60)),
        (f"if w.take() {{ {NODES} }}", ("event", None)),
        (f"if w.due() {{ {NODES} }}", ("timer", 1)),
    ],
)
def test_a_worker_that_only_takes_what_is_there(repo, round_, expected):
    ship(repo, "w := &W{}; go w.Add(name()); w.Run()", beside=WORKER % round_)
    assert sent(repo) == expected


@pytest.mark.parametrize(
    ("take", "when"),
    [
        ("input()", "event"),
        ("queue.Queue().get_nowait()", "event"),
        ("confluent_kafka.Consumer().poll(1)", "event"),
        ("while todo: todo.popleft()", "event"),
        ("for _ in names() - seen: seen.update(names())", "event"),
        ("for _ in names() - seen: pass", "timer"),
    ],
)
def test_a_script_that_only_takes_what_is_there(repo, take, when):
    start = "import confluent_kafka, queue\ntodo, seen = load()\ndef main():\n    while True:\n        time.sleep(1)"
    ship_script(repo, f"{start}\n        {take}; api.list_node()")
    assert sent(repo)[0] == when


@pytest.mark.parametrize(("limit", "when"), [("WithTimeout(nil, time.Minute)", "start"), ("WithCancel(nil)", "timer")])
@pytest.mark.parametrize(
    "start", ["poll(c)", "wait.UntilWithContext(c, func(context.Context) { scan() }, time.Second)"]
)
def test_a_loop_under_a_deadline_is_a_wait(repo, start, limit, when):
    loop = "for { select { case <-c.Done(): return; case <-time.After(time.Second): scan() } }"
    beside = f"func scan() {{ {NODES} }}\nfunc poll(c context.Context) {{ {loop} }}"
    ship(repo, f"c, _ := context.{limit}", start, beside=beside)
    assert sent(repo)[0] == when


def test_a_method_that_is_named_on_a_branch_not_taken_is_off(repo):
    chosen = 'api.list_node if os.getenv("KIND", "a") == "a" else api.list_namespace'
    ship_script(repo, f"def main():\n    lister = {chosen}\n    lister()")
    assert {each["resource"]: each["when"] for each in cost(repo)["requests"]} == {
        "nodes": "start",
        "namespaces": "off",
    }


@pytest.mark.parametrize(
    ("end", "when"),
    [
        ("<-c.Done()", "start"),
        ("manager, _ := ctrl.NewManager(nil, ctrl.Options{}); manager.Start(c)", "start"),
        ("wait.Forever(other, time.Second)", "start"),
        ("c, stop := context.WithCancel(c); go work(stop); <-c.Done()", "timer"),
    ],
)
@pytest.mark.parametrize(
    "loop", ["for { run(nil); time.Sleep(time.Second) }", "wait.UntilWithContext(nil, run, time.Second)"]
)
def test_a_loop_that_restarts_what_runs_for_good_is_no_timer(repo, loop, end, when):
    ship(repo, loop, beside=f"func run(c context.Context) {{ {NODES}; {end} }}")
    assert sent(repo)[0] == when


def test_a_sleep_by_another_name_gives_its_period(repo):
    ship_script(repo, "from time import sleep as nap\ndef main():\n    while True:\n        api.list_node(); nap(30)")
    assert sent(repo) == ("timer", 2)
