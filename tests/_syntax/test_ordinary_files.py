"""Files as people and other systems save them give the same findings as clean ones."""

import pytest

from tests.programs import GO, PROGRAMS, PYTHON

SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "bom and crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
    "non-ascii before the call": lambda text: text.replace("before", "é日本😀ß!").encode(),
    "long": lambda text: (text + ("// filler\n" if text is GO else "# filler\n") * 900).encode(),
}
NEW_GO = [
    "var limit = new(int64(5))",
    "var gates = new(map[string]bool{})",
    "func f(x int) { _, _, _ = new(x + 1), new([]byte), new(map[string]interface{}) }",
    "type T struct{}\n\nfunc (T) Map[U any](u U) U { return u }",
    "type Set[K comparable] = map[K]struct{}",
    "func g() {\n\tfor i := range 3 {\n\t\t_ = i\n\t}\n}",
    "func h() string {\n\treturn `\n}\nfunc fake() {\n`\n}" + "\n// filler" * 900,
]
NEW_PYTHON = [
    "type Pair[T] = tuple[T, T]",
    "def first[T: int = int, *Ts, **P](é: T) -> T: ...",
    "class Box[T](list[T]): ...",
    'text = f"{row["name"]} {"\\n".join(rows)} {\n    row!r:>{width}}"',
    'query = t"select {name}"',
    "try:\n    pass\nexcept KeyError, ValueError:\n    pass",
]


def spots(repo):
    return [(each["code"], each["line"], each["column"], each["message"]) for each in repo.findings()]


@pytest.mark.parametrize("way", SAVED)
@pytest.mark.parametrize("name", PROGRAMS)
def test_the_way_a_file_is_saved_changes_nothing(repo, name, way):
    repo.write(name, PROGRAMS[name])
    clean = spots(repo)
    repo.write(name, SAVED[way](PROGRAMS[name]))
    assert spots(repo) == clean != []


def test_latin_1_with_a_coding_line(repo):
    repo.write("a.py", "# -\n" + PYTHON)
    clean = spots(repo)
    repo.write("a.py", ("# coding: latin-1\n" + PYTHON.replace("before", "déjà à")).encode("latin-1"))
    assert spots(repo) == clean != []


def test_latin_1_in_a_go_comment(repo):
    repo.write("a.go", (GO + "// déjà vu\n").encode("latin-1"))
    assert repo.found() == ["a.go:11 KH102"]


def test_a_tab_is_one_column(repo):
    repo.write("a.py", PYTHON.replace("    ", "\t"))
    assert [spot[:3] for spot in spots(repo)] == [("KH102", 5, 16)]


@pytest.mark.parametrize("name", PROGRAMS)
def test_spaces_and_non_ascii_in_paths(repo, name):
    repo.write(f"mon dépôt/日本 {name}", PROGRAMS[name])
    assert [each["path"] for each in repo.findings()] == [f"mon dépôt/日本 {name}"]


@pytest.mark.parametrize("code", NEW_GO)
def test_recent_go_syntax(repo, code):
    repo.write("a.go", f"{GO}\n{code}\n")
    assert repo.found() == ["a.go:11 KH102"]


@pytest.mark.parametrize("code", NEW_PYTHON)
def test_python_syntax_newer_than_the_interpreter(repo, code):
    repo.write("a.py", "\n" * (code.count("\n") + 1) + PYTHON)
    clean = spots(repo)
    repo.write("a.py", f"{code}\n{PYTHON}")
    assert spots(repo) == clean != []


def test_a_call_inside_a_newer_f_string_is_kept(repo):
    repo.write("a.py", 'print(f"{api.list_pod_for_all_namespaces(limit=5, resource_version="0")}")\n')
    assert repo.found() == ["a.py:1 KH102"]


def test_long_concatenations_and_elif_chains_are_not_deep(repo):
    chain = "if x == 0: pass\n" + "".join(f"elif x == {n}: pass\n" for n in range(1, 600))
    repo.write("a.py", PYTHON + "text = " + " + ".join(['"a"'] * 900) + "\n" + chain)
    repo.write("a.go", GO + "var text = " + " + ".join(['"a"'] * 5000) + "\n")
    assert repo.found() == ["a.go:11 KH102", "a.py:5 KH102"]
