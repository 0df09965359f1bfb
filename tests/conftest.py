import io
import json
import sys
from typing import NamedTuple

import pytest

from kubeheft._cli.group import run


class Result(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Project:
    """A repository in a temporary folder, which is also the working directory."""

    def __init__(self, root, capsys, monkeypatch):
        self.root, self._capsys, self._monkeypatch = root, capsys, monkeypatch

    def write(self, name, content=""):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def run(self, *arguments, stdin=""):
        self._monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        status = run([str(argument) for argument in arguments])
        return Result(status, *self._capsys.readouterr())

    def findings(self, *arguments):
        result = self.run("check", "--format", "json", *arguments)
        assert result.status in (0, 1), result.err
        return result.json["findings"]

    def found(self, *arguments):
        return [f"{each['path']}:{each['line']} {each['code']}" for each in self.findings(*arguments)]

    def refusal(self, *arguments):
        """The message of a run that must stop with status 2 and one line."""
        result = self.run(*arguments)
        assert (result.status, result.out, result.err.count("\n")) == (2, "", 1), result
        return result.err


@pytest.fixture(autouse=True, scope="session")
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("KUBEHEFT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def repo(tmp_path, capsys, monkeypatch):
    root = tmp_path.resolve() / "repo"
    for folder in ("objects", "refs"):  # all that `git init` must make, without a process for each test
        (root / ".git" / folder).mkdir(parents=True)
    (root / ".git" / "HEAD").write_text("ref: refs/heads/main\n")
    monkeypatch.chdir(root)
    return Project(root, capsys, monkeypatch)
