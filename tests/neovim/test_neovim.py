"""Headless Neovim, set up as the manual says. Needs `nvim` on PATH."""

import json
import os
import re
from pathlib import Path

import pytest

from tests.samples import GO_PODS, ROOT, go, must, python, tool

SUPPRESSED = "\t// kubeheft: ignore[KH104] its cost is accepted"


@pytest.mark.parametrize(
    ("name", "text", "code", "underlined", "added"),
    [
        ("a.py", python('"é😀"; api.list_node(resource_version=0)'), "KH106", "list_node", 'resource_version="0")'),
        ("a.go", go(f"/* é😀 */ {GO_PODS}"), "KH104", "List", SUPPRESSED),
    ],
)
def test_it_shows_a_diagnostic_and_applies_a_code_action(repo, tmp_path, name, text, code, underlined, added):
    settings = tmp_path / "init.lua"
    settings.write_text(re.search(r"```lua\n(.*?)```", (ROOT / "docs" / "editors.md").read_text(), re.S)[1])
    path = repo.write(name, text)
    homes = {f"XDG_{kind}_HOME": str(tmp_path / kind) for kind in ("CONFIG", "DATA", "STATE", "CACHE")}
    environment = os.environ | homes | {"PATH": f"{Path(tool('kubeheft')).parent}{os.pathsep}{os.environ['PATH']}"}
    script = Path(__file__).with_name("session.lua")
    seen = json.loads(must("nvim", "--headless", "-u", settings, "-l", script, name, env=environment))
    assert (seen["code"], seen["underlined"]) == (code, underlined)
    assert re.fullmatch(r"~?[\d.]+ [MG]B (held|from etcd) on 1\.\d+", seen["hint"])
    assert added in path.read_text()
    assert code not in "".join(repo.found())
