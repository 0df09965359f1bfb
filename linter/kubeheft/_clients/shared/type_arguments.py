"""Reads the arguments by which kubectl and its Builder name objects: `pods`, `po,cm`, `pod web`, `deploy/web`."""

import re
from collections.abc import Sequence

from kubeheft._api import find_resource
from kubeheft._clients.shared.resources import named
from kubeheft._facts import Resource
from kubeheft._holes import HOLE

_ALL = "pods,replicationcontrollers,services,daemonsets,deployments,replicasets,statefulsets,hpa,cronjobs,jobs"
_LONGEST_SHORT_NAME = 3
_TYPE = re.compile(r"(?P<name>[\w-]+)(?:\.(?P<version>v\d\w*)(?=\.))?(?:\.(?P<group>[\w.-]*))?")


def named_by(words: Sequence[str]) -> list[tuple[Resource | None, str | None]]:
    """Each resource that the words name, with the name of one object, or with None for all of them."""
    if not words:
        return []
    if "/" in words[0]:
        return [(_resource(kind), name) for kind, _, name in (word.partition("/") for word in words)]
    kinds = [kind for each in words[0].split(",") for kind in (_ALL.split(",") if each == "all" else [each])]
    return [(_resource(kind), words[1] if words[1:] else None) for kind in kinds]


def _resource(word: str) -> Resource | None:
    found = None if HOLE in word else _TYPE.fullmatch(word)
    if not found or (len(word) <= _LONGEST_SHORT_NAME and not find_resource(word)):
        return None  # only the server knows the short names of custom resources
    return named(found["name"], found["group"], found["version"])
