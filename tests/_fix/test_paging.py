import itertools
import subprocess

import pytest

from tests.samples import ALL_PODS, GO_MOD, GO_PODS, SAVINGS, go, python

LIST = "pods, err := «c.List(ctx, O{})»\n"
CHECK = "if err != nil {\nreturn err\n}\n"
LOOP = "for _, pod := range pods.Items {\nuse(pod)\n}\n"
USE = "    print(pod.spec)"

GO_BEFORE = """\
// kubeheft: ignore[KH201] why
pods, err := «c.List(ctx, O{
LabelSelector: "a", // why
})»
if err != nil {
return err
}

var found []Pod
for i := range pods.Items {
switch pod := &pods.Items[i]; {
case pod.Done:
break
case pod.Idle:
continue
}
if full() {
break // why
}
}
return nil
"""
GO_AFTER = """\
var found []Pod
pages:
for continueToken := ""; ; {
// kubeheft: ignore[KH201] why
pods, err := c.List(ctx, O{
LabelSelector: "a", // why
Limit: 500,
Continue: continueToken,
})
if err != nil {
return err
}
for i := range pods.Items {
switch pod := &pods.Items[i]; {
case pod.Done:
break
case pod.Idle:
continue
}
if full() {
break pages // why
}
}
if continueToken = pods.GetContinue(); continueToken == "" {
break
}
}
return nil
"""
GO_LEFT_ALONE = {
    "the list is used later": LIST + CHECK + LOOP + "use(pods)",
    "the error is used later": LIST + CHECK + LOOP + "err = g()",
    "the error is read as it is declared again": LIST + CHECK + LOOP + "n, err := g(err)",
    "an earlier error would be unused": "var err error\n" + LIST + CHECK + LOOP,
    "a closure waits for the error": "a, err := g()\n" + CHECK + "defer func() { use(err) }()\n" + LIST + CHECK + LOOP,
    "the list is counted": LIST + CHECK + "for _, pod := range pods.Items {\nuse(len(pods.Items))\n}",
    "the index is used": LIST + CHECK + "for i := range pods.Items {\nout[i] = pods.Items[i]\n}",
    "another list is looped over": LIST + CHECK + "for range other.Items {\n}",
    "the test continues": "for {\n" + LIST + "if err != nil {\ncontinue\n}\n" + LOOP + "}",
    "the test reads the list": LIST + "if err != nil {\nuse(pods)\n}\n" + LOOP,
    "the test is of something else": LIST + "if verbose {\nuse(err)\n}\n" + LOOP,
    "something runs in between": LIST + CHECK + "n := count()\n" + LOOP,
    "something waits in between": LIST + CHECK + "n := <-ready\n" + LOOP,
    "a declaration would hide an argument": LIST + CHECK + "ctx := other\n" + LOOP,
    "the loop changes an argument": LIST + CHECK + "for range pods.Items {\nctx = other\n}",
    "the loop has a label": LIST + CHECK + "all:\nfor range pods.Items {\nbreak all\n}",
    "a raw string spans lines": LIST + CHECK + "for range pods.Items {\nuse(`a\nb`)\n}",
    "the variables are assigned": LIST.replace(":=", "=") + CHECK + LOOP,
    "the options are a variable": LIST.replace("O{}", "options") + CHECK + LOOP,
    "there is a limit": LIST.replace("O{}", "O{Limit: 0}") + CHECK + LOOP,
}
PYTHON_PAGED = [
    ("for p in «a.list()».items:\n    f(p)", "for p in _in_pages(a.list):\n    f(p)"),
    ("é = [p for p in «a.list(é, b=1)».items]", "é = [p for p in _in_pages(a.list, é, b=1)]"),
    ("r = «a.list()»\nn = {}\nfor p in r.items:\n    f(p)", "r = _in_pages(a.list)\nn = {}\nfor p in r:\n    f(p)"),
    ("r = «a.list()».items\nn = {p.a for p in r}", "r = _in_pages(a.list)\nn = {p.a for p in r}"),
    (
        "for p in «a.list(\n    b,  # why\n)».items:\n    f(p)",
        "for p in _in_pages(\n    a.list,\n    b,  # why\n):\n    f(p)",
    ),
]
PYTHON_LEFT_ALONE = [
    "r = «a.list()»\nfor p in r.items:\n    f(p)\nf(r)",
    "r = s = «a.list()»\nfor p in r.items:\n    f(p)",
    "r = «a.list()»\nn = delete()\nfor p in r.items:\n    f(p)",
    "try:\n    r = «a.list()»\nexcept E:\n    raise\nfor p in r.items:\n    f(p)",
    "def f():\n    global r\n    r = «a.list()»\n    for p in r.items:\n        f(p)",
    "r = «a.list()».items\nn = [p for q in b for p in r]",
    "r = (p for p in «a.list()».items)",
    "for p in sorted(«a.list()».items):\n    f(p)",
    "for p in «a.list()»['items']:\n    f(p)",
    "for p in «a.list(**options)».items:\n    f(p)",
    "for p in «a.list(limit=None)».items:\n    f(p)",
    "_in_pages = 1\nfor p in «a.list()».items:\n    f(p)",
    "for p in «a.list()».items:\n    f(p)\nimport late",
]


def gofmt(*bodies, results="error"):
    """The marks are not Go, so they pass through as parts of names."""
    functions = (f"func _() {results} {{\n{body}\n}}\n" for body in bodies)
    source = "\n".join(["package p\n", *functions]).replace("«", "Ǆ").replace(")»", ").ǅ")
    done = subprocess.run(["gofmt"], input=source.encode(), capture_output=True, check=True)
    return done.stdout.decode().replace("Ǆ", "«").replace(".ǅ", "»")


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_go_keeps_the_meaning_of_break_and_continue(fixed, newline):
    before, after = (gofmt(body.strip()).replace("\n", newline) for body in (GO_BEFORE, GO_AFTER))
    assert fixed("a.go", before, "page") == after


@pytest.mark.parametrize("why", GO_LEFT_ALONE)
def test_go_that_is_not_plain_is_left_alone(fixed, why):
    assert fixed("a.go", gofmt(GO_LEFT_ALONE[why]), "page") is None


def test_a_named_result_is_not_hidden(fixed):
    assert fixed("a.go", gofmt(LIST + CHECK + LOOP, results="(err error)"), "page") is None


def test_go_stays_formatted(fixed):
    above = ["", "a := 1 // one\n", "// why\n", "a, err := g()\n" + CHECK + "\n"]
    options = ["O{}", "O{A: 1}", "O{\nA: 1, // one\nLonger: 2, // two\n}", "O{\nA: 1,\n\n// why\n}"]
    between = ["", "\n", "\n// why\nvar n int // one\n\n", "n := make([]int, 0) // one\nlonger := 1 // two\n"]
    loops = [LOOP, "for range pods.Items { // three\n\n// why\nbreak // one\nuse(1) // two\n} // four\n"]
    below = ["", "b, err := g() // five", "if err := g(); err != nil {\nreturn err\n}"]
    bodies = [
        first + LIST.replace("O{}", literal) + CHECK + "".join(rest)
        for first, literal, *rest in itertools.product(above, options, between, loops, below)
    ]
    for body in bodies[::7]:
        after = fixed("a.go", gofmt(body.strip()), "page")
        assert after == subprocess.check_output(["gofmt"], input=after, text=True)


def test_a_go_list_inside_the_loop_of_another_is_paged_in_the_same_run(fixed):
    inner = (LIST + CHECK + LOOP).replace("pods", "others")
    after = fixed("a.go", gofmt(f"{LIST}{CHECK}for range pods.Items {{\n{inner}}}"), "page")
    assert (after.count("Continue: continueToken}"), after.count("Continue: continueToken2}")) == (1, 1)
    assert after == subprocess.check_output(["gofmt"], input=after, text=True)


@pytest.mark.parametrize(("before", "after"), PYTHON_PAGED)
def test_python_gets_a_generator_below_its_imports(fixed, before, after):
    head, helper, rest = fixed("a.py", f"import a  # why\n\n{before}\n", "page").split("\n\n\n")
    assert (head, helper.partition("(")[0], rest) == ("import a  # why", "def _in_pages", f"{after}\n")


@pytest.mark.parametrize("code", PYTHON_LEFT_ALONE)
def test_python_that_is_not_plain_is_left_alone(fixed, code):
    assert fixed("a.py", f"import a\n{code}\n", "page") is None


@pytest.mark.parametrize("saving", ["plain", "bom", "crlf"])
@pytest.mark.parametrize(
    ("name", "source"),
    [
        (
            "a.py",
            python(f"for pod in {ALL_PODS}.items:", USE, "for pod in api.list_secret_for_all_namespaces().items:", USE),
        ),
        ("a.go", go(f"pods, err := {GO_PODS}", "if err != nil {", "\treturn", "}", *LOOP.splitlines())),
    ],
    ids=["python", "go"],
)
def test_one_run_ends_the_finding_and_keeps_the_way_it_is_saved(repo, name, source, saving):
    repo.write("go.mod", GO_MOD)
    path = repo.write(name, source)
    repo.run("check", "--fix")
    assert path.read_text() == source
    repo.run("check", "--fix", "--unsafe-fixes")
    after = path.read_text()
    assert (after.count("500"), repo.found()) == (1, [])
    repo.write(name, SAVINGS[saving](source))
    for _ in range(2):
        repo.run("check", "--fix", "--unsafe-fixes")
        assert path.read_bytes() == SAVINGS[saving](after)


def test_no_fix_is_offered_that_cannot_be_made(repo):
    repo.write("a.py", python(f"return {ALL_PODS}.items"))
    [finding] = repo.findings()
    assert (finding["recipe"], finding["fix"]) == ("kubernetes/page", None)


def test_paging_goes_before_a_stale_read(repo):
    def title(*lines):
        repo.write("a.py", python(*lines))
        [finding] = repo.findings("--kube-version", "1.30")
        return finding["fix"]["title"]

    assert title(f"for pod in {ALL_PODS}.items:", USE).startswith("Page")
    assert title(f"print({ALL_PODS}.items)").startswith("Add resourceVersion")


def test_no_paging_where_the_advice_is_something_else(repo):
    repo.write("a.py", python(f"for pod in {ALL_PODS}.items:", "    if pod.spec.node_name == 'a':", f"    {USE}"))
    [finding] = repo.findings()
    assert (finding["recipe"], finding["fix"]) == ("kubernetes/select", None)
