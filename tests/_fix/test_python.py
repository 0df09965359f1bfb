import pytest

from kubeheft._fix import plan_fixes

ADDED = [
    ("«api.list_node()»", 'api.list_node(resource_version="0")'),
    ("«api.list_pod('a')»", "api.list_pod('a', resource_version='0')"),
    ("«api.list_pod(ns,)»", 'api.list_pod(ns, resource_version="0",)'),
    ("«api.list_pod(*args)»", 'api.list_pod(*args, resource_version="0")'),
    ("«api.list_pod(a=(1))».items", 'api.list_pod(a=(1), resource_version="0").items'),
    ("«api.list_pod((ns))»", 'api.list_pod((ns), resource_version="0")'),
    ("async def f():\n await «a.b()»\n", 'async def f():\n await a.b(resource_version="0")\n'),
    ("é = '☃'; («f(é)»)", "é = '☃'; (f(é, resource_version='0'))"),
    ("«f(\n    a,  # why\n)»\n", 'f(\n    a,  # why\n    resource_version="0",\n)\n'),
    ("«f(\r\n\ta,\r\n\tb  # why\r\n)»\r\n", 'f(\r\n\ta,\r\n\tb,  # why\r\n\tresource_version="0"\r\n)\r\n'),
    ("«f(\r  a,\r)»\r", 'f(\r  a,\r  resource_version="0",\r)\r'),
    ("«f(\n    a, b\n)»\n", 'f(\n    a, b, resource_version="0"\n)\n'),
    ("«f(a,\n  b)»\n", 'f(a,\n  b, resource_version="0")\n'),
    ("«f(  # why\n)»\n", 'f(  # why\nresource_version="0")\n'),
    ("«f()»\n«g()»", 'f(resource_version="0")\ng(resource_version="0")'),
    ("type T = int\n«f()»\n", 'type T = int\nf(resource_version="0")\n'),
    ("x = 1 + \\\n  2\n\x0c\n«f()»\n", 'x = 1 + \\\n  2\n\x0c\nf(resource_version="0")\n'),
    ('x = f"{«f()»}"\n', None),
    ("«f(**options)»", None),
    ("«f(resource_version=None)»", None),
    ("«f(x for x in y)»", None),
    ("«f»()", None),
    ("«f()» +", None),
]

DROPPED = [
    ('f(resource_version=«"0"»)', "f()"),
    ('f(a, resource_version=«"0"», limit=5)', "f(a, limit=5)"),
    ('f(limit=5, resource_version=(«"0"»))', "f(limit=5)"),
    ("f(limit=5, resource_version=«0»)", "f(limit=5)"),
    ('f(\n  a,\n  resource_version=«"0"»,\n  b=1,\n)', "f(\n  a,\n  b=1,\n)"),
    ('f(\r\n  a,\r\n  resource_version=«"0"»\r\n)', "f(\r\n  a,\r\n)"),
    ('f(\n  a,\n  resource_version=«"0"»,  # why\n)', "f(\n  a,\n  # why\n)"),
    ('f(a, resource_version=«"0"»,  # why\n  b=1)', "f(a,  # why\n  b=1)"),
    ('f(a,\n  resource_version=«"0"»)', "f(a)"),
    ('o = {"resource_version": «"0"», "limit": 5}', 'o = {"limit": 5}'),
    ('o = {}\no["resource_version"] = «"0"»\nf(**o)\n', "o = {}\nf(**o)\n"),
    ('f(a,  # why,\n  resource_version=«"0"»)', None),
    ('if a:\n  o["resource_version"] = «"0"»\n', None),
    ('ANY = «"0"»\n', None),
    ('f(resource_version=v or «"0"»)', None),
]

QUOTED = [
    ("f(resource_version=«0»)  # why", 'f(resource_version="0")  # why'),
    ("o = {'resource_version': «0»}", "o = {'resource_version': '0'}"),
    ('o["resource_version"] = «0»', 'o["resource_version"] = "0"'),
    ("ANY = «0»", None),
    ("f(timeout=«0»)", None),
]


@pytest.mark.parametrize(("marked", "expected"), ADDED)
def test_adds_the_version(fixed, marked, expected):
    assert fixed("app.py", marked, "add-version") == expected


@pytest.mark.parametrize(("marked", "expected"), DROPPED)
def test_drops_the_version(fixed, marked, expected):
    assert fixed("app.py", marked, "drop-version") == expected


@pytest.mark.parametrize(("marked", "expected"), QUOTED)
def test_quotes_the_version(fixed, marked, expected):
    assert fixed("app.py", marked, "quote-version") == expected


@pytest.mark.parametrize(("head", "encoding"), [("", "utf-8-sig"), ("# coding: latin-1\n", "latin-1")])
def test_keeps_the_encoding(marked_findings, head, encoding):
    source, findings = marked_findings("app.py", head + 'f("é", resource_version=«0»)  # è', "quote-version")
    [rewrite] = plan_fixes(findings, unsafe=False, unsaved={"app.py": source.encode(encoding)})
    assert rewrite.after == (head + 'f("é", resource_version="0")  # è').encode(encoding)
