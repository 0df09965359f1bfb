"""Nothing that happens to the cache changes a result."""

import os
import pickle
import subprocess
import sys
from pathlib import Path

import pytest

from kubeheft._syntax import go, python
from tests.programs import PROGRAMS

FOUND = ["a.go:11 KH102", "a.py:5 KH102"]


@pytest.fixture
def cache(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("KUBEHEFT_CACHE_DIR", str(tmp_path / "cache"))
    for name, text in PROGRAMS.items():
        repo.write(name, text)
    return tmp_path / "cache"


def entries(cache):
    return sorted(cache.rglob("*.msgpack"))


def forbid_parsing(monkeypatch):
    for module, name in ((go, "lower_file"), (go, "lower_body"), (python, "lower_file")):
        monkeypatch.delattr(module, name)


def test_a_warm_run_parses_nothing(repo, cache, monkeypatch):
    assert repo.found() == FOUND
    forbid_parsing(monkeypatch)
    assert repo.found() == FOUND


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
    "spoil", [lambda data: b"", lambda data: data[:-9], lambda data: data.replace(b"0", b"1"), lambda data: data[::-1]]
)
def test_corrupt_entries_are_ignored_and_replaced(repo, cache, spoil, monkeypatch):
    repo.found()
    for entry in entries(cache):
        entry.write_bytes(spoil(entry.read_bytes()))
    assert repo.found() == FOUND
    assert repo.found() == FOUND
    forbid_parsing(monkeypatch)
    assert repo.found() == FOUND


def test_an_entry_under_the_name_of_another_is_ignored(repo, cache):
    repo.found()
    first, second = (entry for entry in entries(cache) if ".words." not in entry.name)
    first.write_bytes(second.read_bytes())
    assert repo.found() == FOUND


def test_loading_runs_no_code(repo, cache, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    repo.found()
    for entry in entries(cache):
        entry.write_bytes(pickle.dumps(Touch()))
    assert repo.found() == FOUND
    assert not (tmp_path / "ran").exists()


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
    old = entries(cache)
    foreign = old[0].with_name("notes.go.msgpack")
    foreign.touch()
    for path in (*old, foreign, cache / "pruned"):
        os.utime(path, (0, 0))
    repo.write("b.py", PROGRAMS["a.py"] + "\n")
    for name in PROGRAMS:
        os.remove(name)
    repo.found()
    assert [path for path in (*old, foreign) if path.exists()] == [foreign]
