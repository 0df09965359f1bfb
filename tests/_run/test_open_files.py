"""Between keystrokes the disk is not read again, yet no change to it is missed, though no editor tells of it."""

import time

import pytest

from kubeheft._project import stamps, workspace
from kubeheft._run.open_files import OpenFiles
from kubeheft._settings.resolver import Flags

HELPER = "import kubernetes\n\n\ndef pods(api):\n    return api.list_pod_for_all_namespaces()\n"
CALLER = "import time\nfrom helper import pods\n\nwhile True:\n    print(pods(api))\n    time.sleep(5)\n"
TICK = 0.05  # seconds; longer than that of the clock behind a file's times


@pytest.fixture
def is_polled(repo, monkeypatch, tmp_path):
    """Checks the open helper, and says whether its list was found to be sent on a timer."""
    monkeypatch.setenv("KUBEHEFT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(stamps, "_COARSEST_CLOCK", int(TICK * 1e9))
    for name, text in {"helper.py": HELPER, "jobs/poll.py": CALLER, "jobs/.gitignore": "", ".gitignore": ""}.items():
        repo.write(name, text)
    repo.write(".git/info/exclude", "")
    files, path = OpenFiles(Flags(cache=True)), str(repo.root / "helper.py")

    def check():
        outcome = files.check({path: HELPER.encode()}, lambda *_: None)[path]
        return any(fact.repeats for fact in outcome.survey.facts)

    return check


@pytest.mark.parametrize("pause", [0, 2 * TICK])
@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("jobs/poll.py", CALLER.replace("pods(api)", "nope(api)")),
        ("jobs/poll.py", None),
        ("jobs/pyvenv.cfg", ""),
        ("jobs/.gitignore", "poll.py\n"),
        (".gitignore", "jobs\n"),
        (".git/info/exclude", "jobs\n"),
    ],
)
def test_a_change_on_disk_is_seen(repo, is_polled, name, text, pause):
    time.sleep(pause)
    assert is_polled()
    (repo.root / name).unlink() if text is None else repo.write(name, text)
    assert not is_polled()


def test_an_unchanged_disk_is_not_listed_again(is_polled, monkeypatch):
    time.sleep(2 * TICK)
    assert is_polled()
    monkeypatch.delattr(workspace, "walk")
    assert is_polled()
