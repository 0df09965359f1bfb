"""The comparison, fed with predictions that are made up."""

import pytest

from lab.oracle import run_python
from lab.oracle.__main__ import main
from lab.oracle.compare import judge, predict
from lab.oracle.generate import generate
from lab.oracle.observe import Observed
from lab.oracle.render import render
from lab.oracle.trial import hold

START, ERROR, OFF, TIMER = Observed("start"), Observed("error"), Observed("off"), Observed("timer", 6)


def entry(said):
    return {"when": said, "per_minute": None} if isinstance(said, str) else {"when": "timer", "per_minute": said}


@pytest.mark.parametrize(
    ("observed", "right", "unknown", "wrong"),
    [
        (
            TIMER,
            [[6], [3], [12], [2, 2], [6, "start"]],
            [["unknown"], ["timer"], [1, "timer"], [6, "unknown"]],
            [[2.9], [12.1], [7, 7], [13, "unknown"], ["start"], ["error"], ["off"], ["event"], []],
        ),
        (START, [["start"], ["start", "off"]], [["unknown"], ["timer"]], [[1], ["start", 1], ["error"], ["off"], []]),
        (Observed("start", retried=True), [["start"], ["error"]], [["unknown"]], [[1], ["off"], []]),
        (ERROR, [["error"]], [["unknown"]], [[1], ["start"], ["off"], []]),
        (OFF, [["off"], []], [["unknown"]], [[1], [0], ["start"], ["error"]]),
    ],
)
def test_verdicts(observed, right, unknown, wrong):
    for verdict, cases in {"right": right, "unknown": unknown, "wrong": wrong}.items():
        for case in cases:
            assert judge(observed, [entry(each) for each in case]) == verdict, case


def test_an_entry_with_no_when_is_unknown():
    assert judge(TIMER, [{"line": 3}]) == "unknown"


def trial(change, keep=None):
    """Ten programs, against the truth after `change` has had each list of entries."""
    truths = run_python.observe_all([render(generate(seed), "python") for seed in range(10)])

    def predict(folder):
        seen = next(truths).items()
        return change([{"path": "agent.py", "line": n, "when": s.when, "per_minute": s.per_minute} for n, s in seen])

    return hold("python", 10, keep=keep, predict=predict)


def test_the_truth_passes(tmp_path):
    assert trial(list, tmp_path).passed
    assert not list(tmp_path.iterdir())


def test_wrong_rates_are_named_and_kept(tmp_path):
    def triple(entries):
        return [each | {"per_minute": each["per_minute"] and 3 * each["per_minute"]} for each in entries]

    result = trial(triple, tmp_path)

    wrong = [line for line in result.lines if line.verdict == "wrong"]
    assert not result.passed
    assert wrong == [line for line in result.lines if line.observed.when == "timer"]
    assert f"wrong: seed {wrong[0].seed} {wrong[0].place}: observed timer" in str(result)
    assert {path.parent.name for path in tmp_path.glob("*/agent.py")} == {f"python-{line.seed}" for line in wrong}


def test_too_many_unknowns_fail():
    assert not trial(lambda entries: [each | {"when": "unknown"} for each in entries]).passed


def test_a_request_on_a_line_that_holds_none_fails():
    assert not trial(lambda entries: [*entries, {"path": "agent.py", "line": 1, "when": "start"}]).passed


@pytest.mark.parametrize("language", ["python", "go"])
def test_kubeheft_names_the_same_lines(language, tmp_path):
    project = render(generate(7), language)
    project.write(tmp_path)

    assert {(each["path"], each["line"]) for each in predict(tmp_path)} == {(project.entry, n) for n in project.lines}


def test_the_command_prints_a_program(capsys):
    assert main(["--show", "7", "--language", "go"]) == 0
    assert "func main() {" in capsys.readouterr().out
