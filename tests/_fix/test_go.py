import itertools
import re
import subprocess

import pytest

HEAD = "package p\n\n"

ADDED = [
    ("var o = «O{}»", 'var o = O{ResourceVersion: "0"}'),
    ("var o = «&O{Watch: true}»", 'var o = &O{Watch: true, ResourceVersion: "0"}'),
    (
        "var o = «O{\n\tWatch: true, // why\n}»",
        'var o = O{\n\tWatch:           true, // why\n\tResourceVersion: "0",\n}',
    ),
    ("var o = «O{\r\n\tA: 1,\r\n}»\r", 'var o = O{\r\n\tA:               1,\r\n\tResourceVersion: "0",\r\n}\r'),
    ('var n = new("1.26")\nvar o = «O{}»', 'var n = new("1.26")\nvar o = O{ResourceVersion: "0"}'),
    ('var o = «O{ResourceVersion: ""}»', None),
    ("var o = «O{1, 2}»", None),
    ("var o = «options»", None),
    ("func f(ctx context.Context, c Client) (*PodList, error) { return c.Pods().List(ctx, «O{}») }", None),
]

DROPPED = [
    ('var o = O{ResourceVersion: «"0"»}', "var o = O{}"),
    ('var o = O{Limit: 5, ResourceVersion: «"0"»}', "var o = O{Limit: 5}"),
    ('var o = O{\n\tLimit:           5,\n\tResourceVersion: «"0"»,\n}', "var o = O{\n\tLimit: 5,\n}"),
    ('func f() {\n\to.ResourceVersion = «"0"» // why\n\tg(o)\n}', "func f() {\n\t// why\n\tg(o)\n}"),
    ('const any = «"0"»', None),
    ('var o = O{Continue: «"0"»}', None),
    ('func f() {\n\to.ResourceVersion, a = «"0"», 1\n}', None),
]

FIELDS = [
    "A: 1",
    'LabelSelector: "é", // why',
    "ResourceVersionMatch: m",
    "B: g(\n1,\n), // why",
    "// why\nLimit: 5",
    "\nWatch: true, /* why */",
    "C: 1, D: 2",
]
SETTINGS = [
    "f(ctx, {})",
    "a := 1 // one\nlist, err := f(ctx, {}) // two\nif err != nil { // three\nreturn\n} // four",
    "x := T{\nA: 1, // one\nOptions: {}, // two\nLongerName: 2, // three\n}",
    "var (\na int = 1 // one\nopts = {} // two\n)",
]
STATEMENTS = ["", "\n", "a := 1 // one\n", "longer := 1 // two\n\n", "// why\n"]


def gofmt(source):
    return subprocess.run(["gofmt"], input=source.encode(), capture_output=True, check=True).stdout.decode()


def unclean(source):
    pairs = zip(source.split("func _"), gofmt(source).split("func _"), strict=True)
    return [(ours, theirs) for ours, theirs in pairs if ours != theirs]


def literals(fields):
    """Each order of `fields` as gofmt allows them to be laid out."""
    for order in itertools.permutations(fields):
        lines = [field if re.search(r", /[/*]", field) else field + "," for field in order]
        yield "O{\n" + "\n".join(lines) + "\n}"
        yield "O{" + "\n".join(lines) + "\n}"
        if all("/" not in field for field in order):
            yield "O{" + ", ".join(order) + "}"
            yield "O{\n" + ",\n".join(order) + "}"


def functions(bodies):
    return gofmt(HEAD + "".join(f"func _() {{\n{body}\n}}\n\n" for body in bodies))


def in_settings(extra):
    choices = [fields for count in range(3) for fields in itertools.combinations(FIELDS, count)]
    found = [literal for fields in choices for literal in literals([*fields, *extra])]
    return [setting.replace("{}", literal) for setting in SETTINGS for literal in found]


@pytest.mark.parametrize(("marked", "expected"), ADDED)
def test_adds_the_version(fixed, marked, expected):
    assert fixed("app.go", f"{HEAD}{marked}\n", "add-version") == (expected and f"{HEAD}{expected}\n")


@pytest.mark.parametrize(("marked", "expected"), DROPPED)
def test_drops_the_version(fixed, marked, expected):
    assert fixed("app.go", f"{HEAD}{marked}\n", "drop-version") == (expected and f"{HEAD}{expected}\n")


def test_keeps_a_bom(fixed):
    after = fixed("app.go", f"{HEAD}var o = «O{{}}»\n", "add-version", "utf-8-sig")
    assert after == f'{HEAD}var o = O{{ResourceVersion: "0"}}\n'


def test_adding_leaves_every_layout_gofmt_clean(fixed):
    bodies = in_settings([])
    after = fixed("app.go", re.sub(r"O\{[^}]*\}", r"«\g<0>»", functions(bodies)), "add-version")
    assert after.count('"0"') == len(bodies)
    assert unclean(after) == []


@pytest.mark.parametrize("comment", ["", ", // stale"])
def test_dropping_leaves_every_layout_gofmt_clean(fixed, comment):
    before = functions(in_settings([f'ResourceVersion: "0"{comment}']))
    after = fixed("app.go", before.replace('"0"', '«"0"»'), "drop-version")
    assert '"0"' not in after
    assert after.count("/") == before.count("/")
    assert unclean(after) == []


def test_dropping_a_statement_leaves_its_neighbours_gofmt_clean(fixed):
    around = itertools.product(STATEMENTS, ["", " // stale"], STATEMENTS)
    before = functions(f'{above}o.ResourceVersion = "0"{comment}\n{below}' for above, comment, below in around)
    after = fixed("app.go", before.replace('"0"', '«"0"»'), "drop-version")
    assert '"0"' not in after
    assert unclean(after) == []
