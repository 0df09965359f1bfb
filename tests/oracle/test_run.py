"""The Python runner, on programs whose rates can be worked out by reading them."""

import textwrap

import pytest
from msgspec.structs import replace

from lab.oracle import run_python
from lab.oracle.generate import generate
from lab.oracle.observe import Observed
from lab.oracle.project import MANIFEST, Project, manifest
from lab.oracle.render import render

HEAD = "import argparse, os, threading, time\nfrom kubernetes import client\napi = client.CoreV1Api()\n"


def project(source, arguments=(), **environment):
    text = HEAD + textwrap.dedent(source)
    lines = dict(enumerate(text.splitlines(), 1))
    files = {"agent.py": text, MANIFEST: manifest(["python", "agent.py"], list(arguments), environment)}
    requests = {number: frozenset() for number, line in lines.items() if "api." in line}
    return Project(files, "agent.py", 1800, requests, frozenset(n for n in requests if "may fail" in lines[n]))


def observed(*arguments, **environment):
    [seen] = run_python.observe_all([project(*arguments, **environment)])
    return list(seen.values())


def test_sleeps_add_up_and_guards_slow_down():
    source = """
        api.list_node()
        turn = last = 0
        while True:
            for _ in range(3):
                api.list_node()
            if turn % 10 == 0:
                api.list_node()
            if time.time() - last >= 120:
                last = time.time()
                api.list_node()
            turn += 1
            time.sleep(4)
            threading.Event().wait(2)
    """
    assert observed(source) == [Observed("start"), Observed("timer", 30), Observed("timer", 1), Observed("timer", 0.5)]


def test_threads_take_their_periods_from_the_manifest():
    source = """
        parser = argparse.ArgumentParser()
        parser.add_argument("--every", type=int, default=3600)
        def poll(period):
            while True:
                api.list_node()
                time.sleep(period)
        threading.Thread(target=poll, args=[parser.parse_args().every]).start()
        poll(int(os.getenv("EVERY", "3600")))
    """
    assert observed(source, ["--every=10"], EVERY="30") == [Observed("timer", 6 + 2)]


def test_an_error_path_is_told_from_dead_code():
    source = """
        while True:
            try:
                api.list_node()  # may fail
                break
            except client.ApiException:
                api.read_node("a")
            if False:
                api.read_node("b")
        threading.Event().wait()
    """
    assert observed(source) == [Observed("start", retried=True), Observed("error"), Observed("off")]


@pytest.mark.parametrize(
    ("source", "complaint"),
    [
        ("api.list_node()", "failed"),
        ("threading.Thread(target=lambda: api.list_nothing()).start()\ntime.sleep(9999)", "failed"),
        ("while True:\n    api.list_node()\n    time.sleep(1000)", "too few"),
    ],
)
def test_a_run_that_shows_nothing_is_refused(source, complaint):
    with pytest.raises(RuntimeError, match=complaint):
        observed(source)


def test_a_longer_run_shows_the_same():
    projects = [render(generate(seed), "python") for seed in range(60)]
    longer = [replace(each, seconds=3 * each.seconds) for each in projects]

    whens = set()
    for short, long in zip(run_python.observe_all(projects), run_python.observe_all(longer), strict=True):
        for line, seen in short.items():
            assert seen.when == long[line].when
            assert (seen.per_minute or 0) == pytest.approx(long[line].per_minute or 0, rel=0.15)
            whens.add(seen.when)
    assert whens == {"start", "timer", "error", "off"}


def test_threads_run_in_the_same_order_every_time():
    source = """
        turns = []
        def poll(name):
            while True:
                time.sleep(1)
                turns.append(name)
                if turns[-2:] == ["a", "b"]:
                    api.list_node()
        for name in "abc":
            threading.Thread(target=poll, args=[name]).start()
        threading.Event().wait()
    """
    assert observed(source) == [Observed("timer", 60)]
