"""The generator gives the same program for a seed, and reaches all that the templates can spell."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from lab.oracle.generate import generate
from lab.oracle.languages import LANGUAGES
from lab.oracle.model import walk
from lab.oracle.render import render


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_seed_gives_the_same_files_in_every_process(language):
    script = (
        "from lab.oracle.generate import generate; from lab.oracle.render import render\n"
        f"print([render(generate(seed), {language!r}).files for seed in range(30)])"
    )
    root, environment = Path(__file__).parents[2], os.environ | {"PYTHONHASHSEED": "random"}
    printed = subprocess.check_output([sys.executable, "-c", script], cwd=root, env=environment, text=True)

    files = [render(generate(seed), language).files for seed in range(30)]
    assert printed.strip() == str(files)
    assert len({str(each) for each in files}) == 30


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_request_has_a_line_of_its_own(language):
    call = {"python": "client_api.", "go": ".CoreV1()."}[language]
    for seed in range(200):
        project = render(generate(seed), language)
        lines = project.files[project.entry].splitlines()

        assert {number for number, line in enumerate(lines, 1) if call in line} == project.lines.keys(), seed
        assert 1 <= len(project.lines) <= 4


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_spelling_is_drawn(language):
    spellings = LANGUAGES[language].spellings
    steps = [step for seed in range(1000) for step in walk(generate(seed).body)]
    drawn = {(step.kind, step.pick % len(spellings[step.kind])) for step in steps}

    kinds = [kind for kind in spellings if " " not in kind and kind not in ("main", "definition", "support")]
    assert drawn == {(kind, number) for kind in kinds for number in range(len(spellings[kind]))}
