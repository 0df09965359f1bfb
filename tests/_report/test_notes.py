"""How text shows notes, and in which order it shows the rest."""

import re

CORE = "from kubernetes import client\ncore = client.CoreV1Api()\n"
NOTE = "print(core.list_namespaced_service('shop'))\n"
HEAVY = "".join(f"print(core.list_{kind}_for_all_namespaces())\n" for kind in ("secret", "config_map"))


def test_more_than_ten_notes_are_only_counted(repo):
    repo.write("a.py", CORE + NOTE * 10)
    assert repo.run("check").out.count("note[KH101]") == 10
    repo.write("a.py", CORE + NOTE * 11)
    out = repo.run("check").out
    assert ("note[KH101]" in out, "11  KH101 list-hits-etcd" in out) == (False, True)
    assert repo.run("check", "--min-severity", "note").out.count("= help:") == 11


def test_min_severity_hides_nothing_that_fails_the_run(repo):
    repo.write("a.py", CORE + NOTE + HEAVY)
    assert repo.found("--min-severity", "warning") == repo.found("--min-severity", "error") == repo.found()[1:]
    assert repo.found("--min-severity", "error", "--fail-on", "error") == []


def test_the_heaviest_warning_comes_last(repo):
    repo.write("a.py", CORE + HEAVY)
    assert re.findall(r"warning\[KH104\]: Listing all (\w+)", repo.run("check").out) == ["configmaps", "secrets"]
