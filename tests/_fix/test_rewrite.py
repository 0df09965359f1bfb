import os
import subprocess

import pytest

from kubeheft._errors import InputError
from kubeheft._fix import Rewrite, diff, plan_fixes, write


@pytest.fixture
def rewrite(tmp_path):
    path = tmp_path / "app.py"
    path.write_bytes(b"one\r\ntwo")
    return Rewrite(str(path), b"one\r\ntwo", b"one\r\nthree", ())


def test_an_unsafe_fix_waits_to_be_asked_for(marked_findings):
    source, findings = marked_findings("app.py", "«f()»", "add-version")
    unsaved = {"app.py": source.encode()}
    assert plan_fixes(findings, unsafe=False, unsaved=unsaved) == []
    assert plan_fixes(findings, unsafe=True, unsaved=unsaved)[0].fixed == tuple(findings)


def test_two_findings_share_one_edit(marked_findings):
    source, findings = marked_findings("app.py", "«f()»", "add-version")
    [planned] = plan_fixes(findings * 2, unsafe=True, unsaved={"app.py": source.encode()})
    assert planned.after == b'f(resource_version="0")'
    assert len(planned.fixed) == 2


def test_a_file_that_cannot_be_decoded_is_left_alone(marked_findings):
    _, findings = marked_findings("app.go", "«O{}»", "add-version")
    assert plan_fixes(findings, unsafe=True, unsaved={"app.go": b"O{} // \xe9"}) == []


def test_git_applies_the_diff(rewrite, tmp_path):
    subprocess.run(["git", "apply"], input=diff(rewrite, "app.py").encode(), cwd=tmp_path, check=True)
    assert (tmp_path / "app.py").read_bytes() == rewrite.after


def test_writing_keeps_the_mode_and_a_link(rewrite, tmp_path):
    path, link = tmp_path / "app.py", tmp_path / "link.py"
    path.chmod(0o751)
    link.symlink_to(path)
    write(Rewrite(str(link), rewrite.before, rewrite.after, ()))
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (rewrite.after, 0o751)
    assert link.is_symlink()
    assert sorted(tmp_path.iterdir()) == [path, link]


def test_a_file_edited_meanwhile_is_not_overwritten(rewrite, tmp_path):
    (tmp_path / "app.py").write_bytes(b"newer")
    with pytest.raises(InputError, match=r"app\.py: changed"):
        write(rewrite)
    assert (tmp_path / "app.py").read_bytes() == b"newer"


def test_a_read_only_file_is_not_replaced(rewrite, tmp_path):
    (tmp_path / "app.py").chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        write(rewrite)


def test_a_failed_write_leaves_the_old_file_and_nothing_else(rewrite, tmp_path, monkeypatch):
    def disk_full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(InputError, match="No space left"):
        write(rewrite)
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [rewrite.before]
