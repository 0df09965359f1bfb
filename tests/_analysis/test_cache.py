"""Nothing that happens to the cache changes a result."""

import os
import pickle
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from kubeheft._analysis import reading
from kubeheft._analysis.cache import location
from kubeheft._rules import priced_facts
from kubeheft._server import pricing
from kubeheft._syntax import go, python
from tests.programs import PROGRAMS

FOUND = ["a.go:11 KH102", "a.py:5 KH102"]


@pytest.fixture
def cache(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBEHEFT_CACHE_DIR", str(tmp_path / "cache"))
    for name, text in PROGRAMS.items():
        repo.write(name, text)
    return tmp_path / "cache"


def change(cache, statement, *values):
    [path] = cache.glob("*.sqlite3")
    with closing(sqlite3.connect(path)) as database, database:
        database.create_function("spoilt", 1, lambda value: value.replace(b"0", b"1"))
        return database.execute(statement, values).fetchall()


def forbid_parsing(monkeypatch):
    for module, name in ((go, "lower_file"), (go, "lower_body"), (python, "lower_file")):
        monkeypatch.delattr(module, name)


def test_a_second_run_analyses_nothing_and_judges_afresh(repo, cache, monkeypatch):
    assert repo.found() == FOUND
    monkeypatch.delattr(reading, "read_unit")
    assert repo.found() == FOUND
    repo.write("kubeheft.toml", 'exclude = ["none"]\nignore = ["KH1"]\n')
    assert repo.found() == []


def test_prices_are_kept_for_each_cluster(repo, cache, monkeypatch):
    def as_a_new_process(*flags):
        pricing.price_list.cache_clear()
        priced_facts._prices.cache_clear()
        return repo.findings(*flags)

    sizes = [("--nodes", "1000"), ("--nodes", "3000")]
    fresh = [as_a_new_process("--no-cache", *size) for size in sizes]
    assert fresh[0] != fresh[1]
    assert [as_a_new_process(*size) for size in sizes] == fresh
    monkeypatch.delattr(pricing, "prices")
    assert [as_a_new_process(*size) for size in sizes] == fresh


def test_another_analysis_of_the_same_text_parses_nothing(repo, cache, monkeypatch):
    repo.found()
    forbid_parsing(monkeypatch)
    assert len(repo.run("cost", "--format", "json").json["requests"]) == 2


def test_a_new_version_of_a_parser_starts_a_new_cache(repo, cache, monkeypatch, tmp_path):
    repo.found()
    (tmp_path / "site" / "tree_sitter_go-99.0.dist-info").mkdir(parents=True)
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setattr(location, "_code", location._code.__wrapped__)
    assert repo.found() == FOUND
    assert len(list(cache.glob("*.sqlite3"))) == 2


def test_edits_add_nothing_but_their_trees(repo, cache):
    def entries_after(number):
        repo.write("a.py", PROGRAMS["a.py"].replace("500", str(number)))
        repo.found()
        return change(cache, "SELECT count(*) FROM entries WHERE key NOT LIKE 'python %'")

    assert len({str(entries_after(number)) for number in range(1, 6)}) == 1


def test_no_cache_writes_nothing(repo, cache):
    assert repo.found("--no-cache") == FOUND
    assert not cache.exists()


def test_an_edit_of_the_same_length_is_seen(repo, cache):
    repo.found()
    repo.write("a.py", PROGRAMS["a.py"].replace("limit=500", "pretty=50"))
    assert "a.py:5 KH102" not in repo.found()


@pytest.mark.parametrize("edited", [1, 10])
def test_words_are_found_in_files_that_changed_since_they_were_indexed(repo, cache, edited):
    repo.write("a.py", "def all_pods(api, **options):\n    api.list_pod_for_all_namespaces(**options)\n")
    for number in range(60):
        repo.write(f"m{number}.py", f"NUMBER = {number}\n")
    repo.write("caller.py", "import a\na.all_pods(api)\n")
    assert repo.found("a.py") == ["a.py:2 KH104"]
    os.remove("caller.py")
    for number in range(edited):
        repo.write(f"m{number}.py", f"import a\na.all_pods(api, limit=50{number}, resource_version='0')\n")
    assert repo.found("a.py") == ["a.py:2 KH102"]


@pytest.mark.parametrize(
    "spoil", [lambda data: b"", lambda data: data[:-9000], lambda data: data.replace(b"0", b"1"), lambda d: d[::-1]]
)
def test_a_corrupt_file_is_ignored_and_replaced(repo, cache, spoil, monkeypatch):
    repo.found()
    [path] = cache.glob("*.sqlite3")
    path.write_bytes(spoil(path.read_bytes()))
    assert repo.found() == FOUND
    assert repo.found() == FOUND
    forbid_parsing(monkeypatch)
    assert repo.found() == FOUND


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE entries SET value = spoilt(value)",
        "UPDATE entries SET value = 7",
        "UPDATE entries SET (checksum, value) = (SELECT checksum, value FROM entries WHERE key LIKE 'facts%')",
        "ALTER TABLE entries DROP COLUMN checksum",
        "DELETE FROM entries WHERE key LIKE 'facts%' AND part >= 0",
    ],
)
def test_changed_entries_are_ignored(repo, cache, statement):
    repo.found()
    change(cache, statement)
    repo.write("a.py", f"\n{PROGRAMS['a.py']}")
    assert repo.found() == ["a.go:11 KH102", "a.py:6 KH102"]


def test_loading_runs_no_code(repo, cache, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    repo.found()
    change(cache, "UPDATE entries SET value = ?", pickle.dumps(Touch()))
    assert repo.found() == FOUND
    assert not (tmp_path / "ran").exists()


def test_a_cache_that_another_process_holds_is_done_without(repo, cache):
    repo.found()
    repo.write("a.py", f"\n{PROGRAMS['a.py']}")
    with closing(sqlite3.connect(next(cache.glob("*.sqlite3")))) as holder:
        holder.execute("BEGIN EXCLUSIVE")
        assert repo.found() == ["a.go:11 KH102", "a.py:6 KH102"]


def test_a_cache_that_cannot_be_written_is_no_error(repo, cache):
    cache.write_text("a file where the folder should be")
    assert repo.found() == FOUND


def test_runs_at_the_same_time_agree(repo, cache):
    command = [Path(sys.executable).with_name("kubeheft"), "check", "--format", "json"]
    runs = [subprocess.Popen(command, stdout=subprocess.PIPE) for _ in range(4)]
    assert len({run.communicate()[0] for run in runs}) == 1
    assert repo.found() == FOUND


def test_old_entries_are_removed_and_nothing_else(repo, cache):
    repo.found()
    change(cache, "UPDATE entries SET written = 0")
    older, foreign = cache / f"0.0.1-{'0' * 16}.sqlite3", cache / "notes.sqlite3"
    for path in (older, foreign, cache / "pruned"):
        path.touch()
        os.utime(path, (0, 0))
    repo.write("b.py", PROGRAMS["a.py"] + "\n")
    for name in PROGRAMS:
        os.remove(name)
    repo.found()
    assert (older.exists(), foreign.exists()) == (False, True)
    foreign.unlink()
    assert change(cache, "SELECT min(written) > 0 FROM entries") == [(1,)]
