"""Fixes as a user runs them, from source to source."""

import subprocess
import sys
from pathlib import Path

import pytest

from kubeheft._rules import RULES

EXAMPLES = {(rule.code, example.language): example for rule in RULES for example in rule.examples}
CORE = "from kubernetes import client\n\ncore = client.CoreV1Api()\n"
LEFT_ALONE = [
    "for pod in core.list_pod_for_all_namespaces().items:\n    core.delete_namespaced_pod(pod.metadata.name, 'a')\n",
    "for pod in core.list_namespaced_pod('a', limit=100).items:\n    print(pod.metadata.name)\n",
    "for event in core.list_event_for_all_namespaces().items:\n    print(event.message)\n",
    "print(core.list_pod_for_all_namespaces(resource_version='0', limit=500))\n",
    "import subprocess\nfor pod in core.list_namespaced_pod('a').items:\n"
    "    subprocess.run(['kubectl', 'delete', 'pod', pod.metadata.name])\n",
    "import os, shutil\nalive = {pod.metadata.uid for pod in core.list_pod_for_all_namespaces().items}\n"
    "for uid in os.listdir('/data'):\n    if uid not in alive:\n        shutil.rmtree(uid)\n",
    "def pods():\n    return core.list_namespaced_pod('a')\n",
]


@pytest.fixture
def fix(tmp_path):
    def run(language, source, *flags):
        path = tmp_path / f"app.{language[:2]}"
        path.write_bytes(source.encode())
        command = [Path(sys.executable).with_name("kubeheft"), "check", path.name, "--no-cache", "--exit-zero"]
        subprocess.run([*command, "--fix", *flags], cwd=tmp_path, check=True, capture_output=True)
        return path.read_bytes().decode()

    return run


@pytest.mark.parametrize("language", ["go", "python"])
@pytest.mark.parametrize("code", ["KH101", "KH102", "KH103"])
def test_an_unsafe_fix_turns_the_bad_example_into_the_good_one(fix, code, language):
    example = EXAMPLES[code, language]
    bad, good = (source.replace("\n", "\r\n") for source in (example.bad, example.good))
    assert fix(language, bad) == bad
    assert fix(language, bad, "--unsafe-fixes") == good
    assert fix(language, good, "--unsafe-fixes") == good


def test_the_safe_fix_quotes_an_integer(fix):
    example = EXAMPLES["KH106", "python"]
    assert fix("python", example.bad) == example.good


def test_an_integer_beside_a_paging_loop_is_settled_in_one_run(fix):
    example = EXAMPLES["KH102", "python"]
    assert fix("python", example.bad.replace('"0"', "0"), "--unsafe-fixes") == example.good


@pytest.mark.parametrize("code", LEFT_ALONE)
def test_the_version_is_left_alone_where_a_change_could_do_harm(fix, repo, code):
    repo.write("a.py", CORE + code)
    assert repo.found()
    assert fix("python", CORE + code, "--unsafe-fixes").count("resource_version") == code.count("resource_version")
