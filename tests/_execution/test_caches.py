"""Code that holds a request back, or only falls back on it, in the forms that people write."""

import pytest

from tests._execution.shipping import cost
from tests._execution.test_walk import NODES, sent, ship, ship_script

EXPIRING = "timer", pytest.approx(0.2)
GO = {
    "nested": f"""type entry struct {{ nodes any; at time.Time }}
var kept = map[string]entry{{}}
func get() any {{
    if old, ok := kept["all"]; ok {{ if time.Since(old.at) < 5*time.Minute {{ return old.nodes }} }}
    nodes, _ := {NODES}
    kept["all"] = entry{{nodes: nodes, at: time.Now()}}
    return nodes
}}""",
    "expiry in the entry": f"""type entry struct {{ nodes any; until time.Time }}
var kept = map[string]entry{{}}
func get() any {{
    if old, ok := kept["all"]; ok && time.Now().Before(old.until) {{ return old.nodes }}
    nodes, _ := {NODES}
    kept["all"] = entry{{nodes: nodes, until: time.Now().Add(5*time.Minute)}}
    return nodes
}}""",
    "helpers ask and stamp": f"""type Cache struct {{ nodes any; at time.Time }}
func (c *Cache) expired() bool {{ return time.Since(c.at) > 5*time.Minute }}
func (own *Cache) refresh() {{ own.nodes, _ = {NODES}; own.at = time.Now() }}
func (c *Cache) Get() any {{ if c.expired() {{ c.refresh() }}; return c.nodes }}
var kept = &Cache{{}}
func get() any {{ return kept.Get() }}""",
    "a helper fills": f"""var nodes any
func load() {{ nodes, _ = {NODES} }}
func get() any {{ if nodes == nil {{ load() }}; return nodes }}""",
    "any cache object": f"""var kept = store.New()
func get() any {{
    if nodes, ok := kept.Find("all"); ok {{ return nodes }}
    nodes, _ := {NODES}
    kept.Put("all", nodes)
    return nodes
}}""",
    "another key": f"""var kept = store.New()
func get() any {{
    if nodes, ok := kept.Find("all"); ok {{ return nodes }}
    nodes, _ := {NODES}
    kept.Put("other", nodes)
    return nodes
}}""",
}
PYTHON = {
    "nested": """import datetime
kept = {}
def get():
    if "all" in kept:
        nodes, until = kept["all"]
        if datetime.datetime.now() < until:
            return nodes
    nodes = api.list_node()
    kept["all"] = nodes, datetime.datetime.now() + datetime.timedelta(minutes=5)
    return nodes""",
    "helpers ask and stamp": """class Cache:
    at = 0
    def is_fresh(self):
        return time.time() - self.at < 300
    def refresh(self):
        self.nodes, self.at = api.list_node(), time.time()
    def get(self):
        if not self.is_fresh():
            self.refresh()
        return self.nodes
kept = Cache()
def get():
    return kept.get()""",
    "decorator": """from cachetools import TTLCache, cached
@cached(TTLCache(maxsize=1, ttl=300))
def get():
    return api.list_node()""",
    "fallback": """def get():
    try:
        return open("nodes").read()
    except OSError:
        pass
    return api.list_node()""",
}


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("nested", EXPIRING),
        ("expiry in the entry", EXPIRING),
        ("helpers ask and stamp", EXPIRING),
        ("a helper fills", ("start", None)),
        ("any cache object", ("event", None)),
        ("another key", ("timer", 60)),
    ],
)
def test_go(repo, form, expected):
    ship(repo, "for range time.Tick(time.Second) { get() }", beside=GO[form])
    assert sent(repo) == expected


@pytest.mark.parametrize(
    ("form", "expected"),
    [("nested", EXPIRING), ("helpers ask and stamp", EXPIRING), ("decorator", EXPIRING), ("fallback", ("error", None))],
)
def test_python(repo, form, expected):
    ship_script(repo, f"{PYTHON[form]}\ndef main():\n    while True:\n        get()\n        time.sleep(1)")
    assert sent(repo) == expected


@pytest.mark.parametrize(
    ("before", "assumed"),
    [
        ("if known() { if same() { return } }", "that every round gets to the call"),
        ("for _, each := range taints() { if each == 1 { return } }", "that every round gets to the call"),
        ("for _, each := range taints() { if each == 1 { break } }", None),
        (
            'if data, err := os.ReadFile("a"); err == nil && len(data) > 0 { return }',
            "that one round in 10 gets to the call",
        ),
    ],
)
def test_an_earlier_exit_is_a_doubt_however_deep_it_stands(repo, before, assumed):
    ship(repo, "for range time.Tick(time.Second) { once() }", beside=f"func once() {{ {before}\n{NODES} }}")
    [request] = cost(repo)["requests"]
    assert request["assumes"] == [assumed] * bool(assumed)


@pytest.mark.parametrize(("kept", "when"), [("nodes", "event"), ("[]", "timer")])
def test_an_index_lasts_as_long_as_what_it_is_built_from(repo, kept, when):
    code = f"""def place(name, nodes):
    known = {{each.metadata.name for each in {kept}}}
    for _ in range(2):
        if name not in known:
            nodes.extend(api.list_node().items)
            known = {{each.metadata.name for each in {kept}}}

def main():
    nodes = []
    while True:
        place(wanted(), nodes)
        time.sleep(1)"""
    ship_script(repo, code)
    assert sent(repo)[0] == when
