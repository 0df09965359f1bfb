"""What build commands say: which package becomes which binary, which file gets another name, which image is whose."""

import os.path
import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise, takewhile
from typing import Any

from kubeheft._deploy.images.shell import commands_in, option
from kubeheft._deploy.manifests.documents import at, tables, text_at
from kubeheft._holes import HOLE

_BUILDS = re.compile(r"build\b.* -[ot]\b|build\b.* --tag")
_BUILDS_OR_RENAMES = re.compile(rf"{_BUILDS.pattern}|\b(?:ln|cp|mv) ")
_REDIRECTS = re.compile(r"\d?>")
_TAKES_A_VALUE = {
    "-o",
    "-ldflags",
    "-gcflags",
    "-asmflags",
    "-tags",
    "-mod",
    "-p",
    "-buildmode",
    "-installsuffix",
    "-C",
}


class Builds:
    """What a project's build commands say.

    Files and images go by their last name alone, as folders differ between a checkout and an image.
    """

    def __init__(self) -> None:
        # Each with the file that says so.
        self.packages: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by the name of the binary
        self.originals: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by the name of the copy or link
        self.dockerfiles: dict[str, list[tuple[str, str]]] = defaultdict(list)  # by the name of the image
        self.stages: dict[str, str] = {}  # likewise

    def take_script(self, path: str, script: str, variables: Mapping[str, str], is_image: bool = False) -> None:
        if not is_image and "build" not in script:
            return
        for words, _, _ in commands_in(script, variables, wanted=_BUILDS_OR_RENAMES if is_image else _BUILDS):
            plain = [word for word in words if not word.startswith("-")]
            if plain[:1] in (["ln"], ["cp"], ["mv"]) and len(plain) == 3:
                self.originals[last_name(plain[2])].append((plain[1], path))
            elif "build" in words and (images := option(words, "-t", "--tag")):
                context = plain[-1] if plain[-1] not in images else "."
                dockerfile = next(iter(option(words, "-f", "--file")), f"{context}/Dockerfile")
                self._take_image(path, images, dockerfile, "".join(option(words, "--target")[:1]))
            elif "build" in words and (outputs := option(words, "-o")):
                pairs = pairwise(takewhile(lambda word: not _REDIRECTS.match(word), words))
                rest = [word for before, word in pairs if before not in _TAKES_A_VALUE and not word.startswith("-")]
                self.packages[last_name(outputs[0])].append(("." if rest[-1:] in ([], ["build"]) else rest[-1], path))

    def take_plan(self, path: str, plan: Any) -> None:
        """Takes in the builds that a goreleaser or Skaffold file lists."""
        for build in tables(at(plan, "builds")):
            package = os.path.join(text_at(build, "dir"), text_at(build, "main") or ".")
            self.packages[last_name(text_at(build, "binary"))].append((package, path))
        for artifact in tables(at(plan, "build", "artifacts")):
            dockerfile = os.path.join(
                text_at(artifact, "context"), text_at(artifact, "docker", "dockerfile") or "Dockerfile"
            )
            self._take_image(path, [text_at(artifact, "image")], dockerfile, text_at(artifact, "docker", "target"))

    def _take_image(self, path: str, images: list[str], dockerfile: str, stage: str) -> None:
        for name in filter(None, map(image_name, images)):
            self.dockerfiles[name].append((dockerfile, path))
            self.stages.setdefault(name, stage)


def last_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].removesuffix(".exe")


def image_name(image: str) -> str:
    """An image's last name: `registry/team/agent:1.0` gives `agent`. Empty when a template hides it."""
    return re.split(r"[:@]", last_name(image))[0].replace(HOLE, "").strip("-_.")
