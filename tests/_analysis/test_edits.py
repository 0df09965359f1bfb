"""After an edit, the cache and an editor's memory give what a fresh run gives."""

import shutil
from pathlib import Path
from random import Random

import pytest

from kubeheft._analysis import reading
from kubeheft._analysis.lowerer import Lowerer
from kubeheft._project.workspace import Workspace
from kubeheft._run.survey import survey
from kubeheft._settings.resolver import Flags
from tests.editing import edit_something
from tests.programs import PROGRAMS
from tests.samples import ROOT

PROJECTS = ["demo", "shapes/across-packages", "shapes/controller-runtime", "shapes/python-flow"]


@pytest.fixture(autouse=True)
def own_cache(monkeypatch, tmp_path):
    monkeypatch.setenv("KUBEHEFT_CACHE_DIR", str(tmp_path / "cache"))


def result(cache, resident=None):
    run = survey(Workspace(), [Path()], Flags(cache=cache), None, resident=resident)
    return run.facts, run.skipped, run.unread_manifests(), run.unpriced_daemon_set()


@pytest.mark.parametrize("is_resident", [False, True])
@pytest.mark.parametrize("project", PROJECTS)
def test_random_edits_to_a_fixture(repo, project, is_resident):
    shutil.copytree(ROOT / "fixtures" / project, repo.root, dirs_exist_ok=True)
    files = sorted(path for path in repo.root.rglob("*") if path.suffix in (".go", ".py", ".yaml", ".mod"))
    random, removed, resident = Random(f"{project} {is_resident}"), {}, {} if is_resident else None
    seen = set()
    for _ in range(12):
        sound = {path: path.read_text() for path in files if path not in removed}
        edit_something(random, files, removed)
        facts, skipped, *_ = kept = result(True, resident)
        assert kept == result(cache=False)
        seen.add(facts)
        for path, text in sound.items() if skipped else ():  # or every later run would stay out of the cache
            path.write_text(text)
    assert len(seen) > 1


def test_only_the_unit_that_changed_is_read_again(repo, monkeypatch):
    for name, text in PROGRAMS.items():
        repo.write(name, text)
    result(cache=True)
    read, languages = reading.read_unit, []
    monkeypatch.setattr(
        reading, "read_unit", lambda job, unit, *rest: languages.append(unit.language) or read(job, unit, *rest)
    )
    repo.write("a.py", "\n" + PROGRAMS["a.py"])
    result(cache=True)
    assert languages == ["python"]


def test_an_editor_parses_only_the_file_that_changed(repo, monkeypatch):
    for name in ("a.py", "b.py"):
        repo.write(name, PROGRAMS["a.py"])
    result(True, resident := {})
    lower, parsed = Lowerer.file, []
    monkeypatch.setattr(
        Lowerer, "file", lambda self, source: parsed.append(Path(source.path).name) or lower(self, source)
    )
    repo.write("a.py", "\n" + PROGRAMS["a.py"])
    assert (len(result(True, resident)[0]), parsed) == (2, ["a.py"])
