"""What workers hand one another arrives whole, or not at all."""

import pytest

from kubeheft._analysis.exchange import Exchange
from kubeheft._analysis.words import WordIndex
from kubeheft._syntax.source import Source

SOURCES = [Source(f"/{number}.go", b"package all // only%d" % number) for number in range(9)]


@pytest.fixture
def worker(tmp_path):
    return lambda: Exchange(str(tmp_path / "unit"), [source.path for source in SOURCES])


def test_a_record_is_read_once_all_of_it_is_written(worker, tmp_path):
    worker().add(7, "tree")
    record, reader = (tmp_path / "unit").read_bytes(), worker()
    (tmp_path / "unit").write_bytes(record[:-2])
    assert reader.read(7, str) is None
    (tmp_path / "unit").write_bytes(record)
    assert reader.read(7, str) == "tree"


def test_a_record_that_a_dying_worker_cut_short_is_not_believed(worker, tmp_path):
    worker().add(7, "tree")
    (tmp_path / "unit").write_bytes((tmp_path / "unit").read_bytes()[:-2])
    worker().add(8, "other")
    assert worker().read(7, str) is None


def test_the_parts_of_different_files_are_kept_apart(worker):
    numbers = [worker().number(source.path, part) for source in SOURCES for part in (-2, -1, 0, 1 << 25)]
    assert len(set(numbers)) == len(numbers)


def test_a_later_worker_takes_the_index_of_words_from_the_first(worker, monkeypatch):
    def paths(index, word):
        return sorted(source.path for source in index.sources_with(word))

    first, later = (WordIndex(SOURCES, None, worker()) for _ in range(2))
    assert paths(first, "all") == [source.path for source in SOURCES]
    monkeypatch.delattr("kubeheft._analysis.words.words_of")
    assert (paths(later, "all"), paths(later, "only3")) == (paths(first, "all"), ["/3.go"])
