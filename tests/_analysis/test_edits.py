"""After an edit the cache gives what a fresh run gives, and only what could change is analysed again."""

import re
import shutil
from itertools import permutations
from pathlib import Path
from random import Random

import pytest

from kubeheft._analysis import Resident
from kubeheft._analysis.reading import UnitReader
from kubeheft._clients.go.client_go import typed
from kubeheft._clients.python.official import generated
from kubeheft._deploy import reading
from kubeheft._facts import Request
from kubeheft._programs.links import Links
from kubeheft._project.workspace import Workspace
from kubeheft._run.settings import Flags
from kubeheft._run.survey import survey
from tests.editing import edit_something
from tests.pull_requests import edit, start
from tests.samples import ALL_PODS, GO_MOD, ROOT, daemon_set, go, python
from tests.tangles import Tangle

PROJECTS = ["demo", "shapes/across-packages", "shapes/controller-runtime", "shapes/python-flow"]


@pytest.fixture
def analysed(monkeypatch, tmp_path):
    """The names of the files whose facts were found, and the file's name for each request that was traced."""
    monkeypatch.setenv("KUBEHEFT_CACHE_DIR", str(tmp_path / "cache"))
    names = {"_find": [], "_trace": []}

    def noting(step, work):
        def noted(self, path, given):
            names[step] += [Path(path).name] * (step == "_find" or isinstance(given, Request))
            return work(self, path, given)

        return noted

    for step in names:
        monkeypatch.setattr(UnitReader, step, noting(step, getattr(UnitReader, step)))
    return names.values()


@pytest.fixture(params=["on disk", "in memory"])
def resident(request):
    return Resident() if request.param == "in memory" else None


def result(cache, resident=None):
    run = survey(Workspace(), [Path()], Flags(cache=cache), None, "also how it is used", resident=resident)
    return run.facts, run.skipped, run.unread_manifests(), run.unpriced_daemon_set()


def redone(analysed, resident=None):
    for names in analysed:
        names.clear()
    cached, work = result(True, resident), [sorted(names) for names in analysed]
    assert cached == result(cache=False)
    return work


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("suffix", ["go", "py"])
def test_random_changes_to_a_tangle(repo, analysed, resident, suffix, seed):
    tangle = Tangle(repo, Random(seed + 2 * bool(resident)), suffix)
    whole, spared = len(redone(analysed, resident)[0]), 0
    for _ in range(40):
        tangle.change()
        spared += len(redone(analysed, resident)[0]) < whole
    assert spared > 20


@pytest.mark.parametrize("project", PROJECTS)
def test_random_edits_to_a_fixture(repo, analysed, resident, project):
    shutil.copytree(ROOT / "fixtures" / project, repo.root, dirs_exist_ok=True)
    files = sorted(path for path in repo.root.rglob("*") if path.suffix in (".go", ".py", ".yaml", ".mod"))
    random, removed, sound = Random(project * (1 + bool(resident))), {}, {}
    whole, spared = len(redone(analysed, resident)[0]), 0
    for _ in range(25):
        if result(True, resident)[1]:  # a file that stayed broken would keep every run out of the cache
            for path, text in sound.items():
                path.write_text(text)
        sound = {path: path.read_text() for path in files if path not in removed}
        for _ in range(random.choice([1, 1, 2])):
            edit_something(random, files, removed)
        spared += 0 < len(redone(analysed, resident)[0]) < whole
    assert spared


@pytest.fixture
def helpers(repo, analysed):
    """Two files of requests in each language, which take their limits from two functions of a third."""
    repo.write("go.mod", "module example.com/app\n")
    repo.write("limits.go", "package app\n\nfunc a() int64 {\n\treturn 1\n}\n\nfunc b() int64 {\n\treturn 2\n}\n")
    repo.write("limits.py", "def a():\n    return 1\n\n\ndef b():\n    return 2\n")
    for name in "ab":
        listing = f'cs.CoreV1().Pods("").List(ctx, metav1.ListOptions{{Limit: {name}()}})'
        repo.write(f"{name}.go", go(listing).replace("Report", name.upper()))
        repo.write(f"{name}.py", "import limits\n" + python(f"api.list_node(limit=limits.{name}())"))
    redone(analysed)


@pytest.mark.parametrize("suffix", [".go", ".py"])
def test_a_changed_body_spoils_only_what_read_it_and_moves_the_rest(repo, analysed, helpers, suffix):
    edit(repo, f"limits{suffix}", "return 1", "return (\n\n3)")
    assert redone(analysed) == [[f"a{suffix}", f"limits{suffix}"], [f"a{suffix}"]]


@pytest.mark.parametrize(("suffix", "comment"), [(".go", "// é\n"), (".py", "# é\n")])
def test_a_comment_between_functions_spoils_no_other_file(repo, analysed, helpers, suffix, comment):
    repo.write(f"limits{suffix}", comment + (repo.root / f"limits{suffix}").read_text())
    assert redone(analysed) == [[f"limits{suffix}"], []]


def test_a_new_caller_is_seen_in_a_body_that_nothing_had_read(repo, analysed):
    repo.write("pods.py", "def pods(api, limit=5):\n    api.list_pod_for_all_namespaces(limit=limit)\n")
    repo.write("other.py", "from pods import pods\n\n\ndef first():\n    pods(1)\n\n\ndef second():\n    print(2)\n")
    redone(analysed)
    edit(repo, "other.py", "print(2)", "pods(2, 700)")
    assert redone(analysed) == [["other.py", "pods.py"], ["pods.py", "pods.py"]]  # one for each caller


def test_a_caller_too_far_away_to_shape_a_request_still_decides_who_sends_it(repo, analysed):
    for name in "ab":
        repo.write(f"{name}.py", python(ALL_PODS))
    steps = "".join(f"def step{number}():\n    step{number + 1}()\n\n\n" for number in range(12))
    repo.write("steps.py", f"import a\nimport b\n\n\n{steps}def step12():\n    a.report()\n    b.report()\n")
    repo.write(
        "tool.py", 'import steps\n\n\ndef run():\n    steps.step0()\n\n\nif __name__ == "__main__":\n    run()\n'
    )
    redone(analysed)
    for old, new in permutations(("    step1()", "    pass")):
        edit(repo, "steps.py", old, new)
        assert redone(analysed) == [["steps.py"], ["a.py", "b.py"]]


def test_every_file_that_takes_part_of_a_shared_answer_rests_on_it(repo, analysed):
    repo.write("resources.py", 'def kind():\n    return "pods"\n')
    for name in "ab":
        repo.write(
            f"{name}.py", "import kopf\nimport resources\n\n\n@kopf.on.event(resources.kind())\ndef handle(): ...\n"
        )
    repo.write("c.py", 'import kopf\n\n\n@kopf.on.event("nodes")\ndef handle(): ...\n')
    redone(analysed)
    edit(repo, "resources.py", "pods", "nodes")
    assert redone(analysed)[0] == ["a.py", "b.py", "c.py", "resources.py"]


def test_the_other_requests_of_an_edited_file_are_not_traced_again(repo, analysed):
    repo.write("a.py", python(ALL_PODS) + python("api.list_node()").replace("report", "other"))
    redone(analysed)
    edit(repo, "a.py", ALL_PODS, f"print(1)\n    {ALL_PODS}")
    assert redone(analysed) == [["a.py"], ["a.py"]]


@pytest.mark.parametrize("language", ["go", "python"])
def test_a_changed_manifest_is_only_traced_again(repo, analysed, language):
    start(repo, language)
    redone(analysed)
    [manifest] = repo.root.rglob("*.yaml")
    manifest.write_text(manifest.read_text().replace("Deployment", "DaemonSet"))
    found, traced = redone(analysed)
    assert (found, len(traced)) == ([], 1)


@pytest.mark.parametrize(("suffix", "client", "step"), [(".go", typed, "read_call"), (".py", generated, "_is_client")])
def test_only_the_calls_of_an_edited_function_are_read_again(
    repo, analysed, resident, monkeypatch, suffix, client, step
):
    go_list = 'cs.CoreV1().Pods("").List(ctx, metav1.ListOptions{})'
    call, text = (go_list, go(go_list)) if suffix == ".go" else (ALL_PODS, python(ALL_PODS))
    function = text[text.index("func " if suffix == ".go" else "def ") :]
    repo.write(f"a{suffix}", text + "\n" + function.replace("eport", "epeat"))
    result(True, resident)
    read, work = [], getattr(client, step)
    monkeypatch.setattr(client, step, lambda reader, ref: read.append(ref.scope.title.lower()) or work(reader, ref))
    path = repo.root / f"a{suffix}"
    path.write_text(re.sub(rf"(?m)^(\s+).*{re.escape(call)}", r"\1print(1)\n\g<0>", path.read_text(), count=1))
    cached = result(True, resident)
    assert read == ["report"]
    assert sum(isinstance(fact, Request) for fact in cached[0]) == 2
    assert cached == result(cache=False)


def test_a_resident_analysis_tells_of_a_broken_file_each_time(repo, analysed):
    repo.write("a.py", "import limits\n" + python("api.list_node(limit=limits.a())"))
    repo.write("limits.py", "def a(:\n")
    resident = Resident()
    for number in range(2):
        repo.write("b.py", f"B = {number}\n")
        assert [Path(each.path).name for each in result(True, resident)[1]] == ["limits.py"]


def test_a_resident_analysis_does_not_ask_again_who_runs_the_callers(repo, analysed, monkeypatch):
    repo.write("a.py", python(ALL_PODS))
    repo.write("steps.py", "import a\n\n\ndef step():\n    a.report()\n")
    repo.write("tool.py", 'import steps\n\nif __name__ == "__main__":\n    steps.step()\n')
    result(True, resident := Resident())
    asked, work = set(), Links._to_function
    monkeypatch.setattr(Links, "_to_function", lambda *given: asked.add(given[1].title) or work(*given))
    edit(repo, "a.py", ALL_PODS, f"print(1)\n    {ALL_PODS}")
    cached = result(True, resident)
    assert asked == {"report"}
    assert cached == result(cache=False)


def test_what_is_shipped_is_only_read_again_when_a_go_file_starts_another_script(repo, analysed, monkeypatch):
    repo.write("go.mod", GO_MOD)
    repo.write("cmd/agent/main.go", 'package main\n\nimport "example.com/app/jobs"\n\nfunc main() { jobs.Run() }\n')
    repo.write("jobs/run.go", 'package jobs\n\nimport "os/exec"\n\nfunc Run() {\n\texec.Command("python", "a.py")\n}\n')
    repo.write("agent.yaml", daemon_set("/agent"))
    for name in "ab":
        repo.write(f"{name}.py", python(ALL_PODS) + '\n\nif __name__ == "__main__":\n    report()\n')
    readings, read = [], reading.read_shipped
    monkeypatch.setattr(reading, "read_shipped", lambda *given: readings.append(1) or read(*given))

    def on_every_node():
        return [Path(fact.place.path).name for fact in result(True)[0] if any(s.workload for s in fact.senders)]

    assert set(on_every_node()) == {"a.py"}
    edit(repo, "jobs/run.go", "\texec", "\tprintln()\n\texec")
    assert (set(on_every_node()), len(readings)) == ({"a.py"}, 1)
    edit(repo, "jobs/run.go", "a.py", "b.py")
    assert set(on_every_node()) == {"b.py"}
