"""What RBAC lets each ServiceAccount list."""

from collections import defaultdict
from collections.abc import Sequence

from kubeheft._deploy.manifests.documents import Table, tables, text_at, texts
from kubeheft._deploy.shipped import Grant, PodContainer


def read_grants(builds: Sequence[tuple[Sequence[Table], Sequence[PodContainer]]]) -> list[Grant]:
    """Each build comes as its objects and its containers."""
    placed = ((own, tuple(each.place for each in containers)) for own, containers in builds)
    objects = [(each, places) for own, places in placed for each in own if not each.origin.optional]
    listable: dict[tuple[str, str], set[str]] = defaultdict(set)
    for role, _ in objects:
        for rule in tables(role.get("rules")):
            if not {"list", "watch", "*"}.isdisjoint(texts(rule.get("verbs"))):
                listable[text_at(role, "kind"), text_at(role, "metadata", "name")].update(texts(rule.get("resources")))
    grants = []
    for binding, places in objects:
        # A role that is defined elsewhere, such as `view`, may allow anything.
        plurals = listable.get((text_at(binding, "roleRef", "kind"), text_at(binding, "roleRef", "name")), {"*"})
        everywhere = text_at(binding, "kind") == "ClusterRoleBinding"
        subjects = (each for each in tables(binding.get("subjects")) if each.get("kind") not in ("Group", "User"))
        accounts = (text_at(subject, "name") for subject in subjects)
        grants += [Grant(account, tuple(sorted(plurals)), everywhere, places) for account in accounts]
    return list(dict.fromkeys(grants))
