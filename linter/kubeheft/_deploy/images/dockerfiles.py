"""What each stage of a Dockerfile starts, and what it builds and copies on the way."""

import io
import json
from collections.abc import Iterator
from contextlib import suppress

from dockerfile_parse import DockerfileParser
from dockerfile_parse.util import extract_key_values
from msgspec import Struct
from msgspec.structs import replace

from kubeheft._deploy.budget import Budget
from kubeheft._deploy.manifests.switches import switch_of
from kubeheft._deploy.shipped import Stage
from kubeheft._facts import Place, whole_line

_LONGEST_VALUE = 2000  # as each line may double the one before


class Dockerfile(Struct, frozen=True):
    path: str
    stages: list[Stage]
    variables: dict[str, str]  # its ARG and ENV
    script: str  # its RUN lines, with each COPY as a `cp`


def read_dockerfile(path: str, content: str, budget: Budget) -> Dockerfile:
    stages: list[Stage] = []
    variables: dict[str, str] = {}
    script = []
    has_own_command = False  # an ENTRYPOINT drops only a CMD that is inherited
    for step in DockerfileParser(fileobj=io.BytesIO(content.encode(errors="replace"))).structure:
        budget.spend(1 + len(stages) + len(variables) + len(stages[-1].environment if stages else ()))
        instruction, value, place = step["instruction"], step["value"] or "", whole_line(path, step["startline"] + 1)
        words = [word for word in value.split() if not word.startswith("--")]
        if instruction == "FROM" and words:
            base = next((stage for stage in stages if stage.name == words[0]), Stage(place))
            stages.append(replace(base, place=place, name=words[-1] if words[2:] else ""))
            has_own_command = False
        elif instruction in ("ARG", "ENV"):
            given = tuple(_pairs(value, variables)) if instruction == "ENV" or "=" in value else ()
            variables.update(given)
            if instruction == "ENV" and stages:
                stages[-1] = _with_environment(stages[-1], given, place)
        elif instruction == "ENTRYPOINT" and stages:
            stages[-1] = replace(stages[-1], entrypoint=_command(value), command=stages[-1].command * has_own_command)
        elif instruction == "CMD" and stages:
            stages[-1] = replace(stages[-1], command=_command(value))
            has_own_command = True
        elif instruction in ("COPY", "ADD"):
            script.append(f"cp {' '.join(words)}")
        elif instruction == "RUN":
            script.append(value[value.find(words[0]) :] if words else "")
    return Dockerfile(path, stages, variables, "\n".join(script))


def _pairs(value: str, variables: dict[str, str]) -> Iterator[tuple[str, str]]:
    with suppress(ValueError, IndexError):  # the parser raises the second for no words at all
        # A variable that the file does not set is given at build time, so it keeps its sign.
        unset = {word: f"${word}" for word in value.replace("$", " ").replace("{", " ").replace("}", " ").split()}
        pairs = extract_key_values(True, {}, unset | variables, value)
        yield from ((name, text[:_LONGEST_VALUE]) for name, text in pairs)


def _with_environment(stage: Stage, given: tuple[tuple[str, str], ...], place: Place) -> Stage:
    switches = (switch for name, value in given for switch in switch_of(name, value, place, stage.place))
    return replace(stage, environment=stage.environment + given, switches=(*stage.switches, *switches))


def _command(value: str) -> tuple[str, ...]:
    with suppress(ValueError, RecursionError):
        if isinstance(words := json.loads(value), list):
            return tuple(map(str, words))
    return "sh", "-c", value
