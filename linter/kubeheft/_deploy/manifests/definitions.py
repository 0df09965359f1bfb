"""The custom resources that a project defines."""

from collections.abc import Iterable

from kubeheft._deploy.manifests.documents import Table, text_at
from kubeheft._deploy.shipped import Definition
from kubeheft._holes import HOLE


def read_definitions(objects: Iterable[Table]) -> list[Definition]:
    specs = (each.get("spec") for each in objects if each.get("kind") == "CustomResourceDefinition")
    found = (
        Definition(
            text_at(spec, "names", "kind"),
            text_at(spec, "names", "plural"),
            text_at(spec, "group"),
            text_at(spec, "scope") != "Cluster",
        )
        for spec in specs
    )
    return [each for each in dict.fromkeys(found) if each.kind and each.plural and HOLE not in each.plural + each.group]
