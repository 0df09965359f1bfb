"""Gives custom resources the plural, group and scope that the project's own definitions state."""

import re
from collections.abc import Sequence
from typing import TypeVar

from msgspec.structs import replace

from kubeheft._api import find_resource
from kubeheft._clients.shared.resources import plural_of
from kubeheft._deploy.shipped import Definition
from kubeheft._facts import Informer, Override, Request

F = TypeVar("F", Request, Informer, Override)


def as_defined(fact: F, definitions: Sequence[Definition]) -> F:
    resource = fact.resource
    if not resource or (resource.group is not None and find_resource(resource.plural, resource.group)):
        return fact
    found = [each for each in definitions if resource.plural in _spellings(each) and _fits(resource.group, each.group)]
    if len({(each.plural, each.group) for each in found}) != 1:
        return fact
    fact = replace(fact, resource=replace(resource, plural=found[0].plural, group=found[0].group))
    return fact if found[0].namespaced else replace(fact, scope="cluster")


def _spellings(definition: Definition) -> tuple[str, ...]:
    """The plurals that code may use for a definition: the real one, and those made from its kind.

    Go's generators turn `BgpConf` into `BgpConves`.
    """
    kind = definition.kind.lower()
    return definition.plural, definition.plural.replace("-", ""), plural_of(kind), re.sub(r"fe?$", "ves", kind), kind


def _fits(written: str | None, group: str) -> bool:
    """Whether the group in the code may be this one. Go shows at most a package's name, which may be unlike it."""
    return written is None or written == group or "." not in written.removesuffix(".custom")
