"""Applies kustomizations to their bases: patches, images, replicas and name prefixes. Remote bases are passed over."""

import os.path
import re
from collections.abc import Callable, Iterator
from copy import copy
from fnmatch import fnmatchcase
from typing import Any

from kubeheft._deploy.manifests.documents import Table, at, plain_text, tables, text_at, texts
from kubeheft._deploy.manifests.problems import Problem
from kubeheft._deploy.manifests.reading import Manifests
from kubeheft._deploy.manifests.workloads import keys_to_pod
from kubeheft._project.kinds import KUSTOMIZATIONS

_REMOTE = re.compile(r"[\w+]+:|git@|[\w-]+(?:\.[\w-]+)+/")
_TAG = re.compile(r"[:@][^/]*$")  # or digest, but not the port of a registry


def shipped_objects(manifests: Manifests) -> list[Table]:
    """What each outermost kustomization gives, and the objects of the files that none of them uses."""
    builder = _Builder(manifests)
    built = {folder: builder.build(folder) for folder in builder.kustomizations}
    overlays = [each for folder, objects in built.items() if folder not in builder.used for each in objects]
    return overlays + [each for path in manifests.paths if path not in builder.used for each in manifests.objects(path)]


class _Builder:
    """Builds the objects of each kustomization. Overlays share objects, so a change copies what it changes."""

    def __init__(self, manifests: Manifests) -> None:
        self.kustomizations = {os.path.dirname(p): p for p in manifests.paths if os.path.basename(p) in KUSTOMIZATIONS}
        self.used = set(self.kustomizations.values())
        self._manifests = manifests
        self._budget = manifests.budgets.kustomize
        self._paths = set(manifests.paths)
        self._plans: dict[str, Any] = {}
        self._built: dict[str, list[Table]] = {}
        self._open: list[str] = []  # the folders that are being applied, outermost first

    def build(self, folder: str) -> list[Table]:
        if folder not in self._built:
            self._built[folder] = self._apply(folder, [], set())
        return self._built[folder]

    def _apply(self, folder: str, objects: list[Table], applied: set[str]) -> list[Table]:
        """The objects after a folder's kustomization. `applied` holds the components that they have been through."""
        path = self.kustomizations[folder]
        if (plan := self._plans.get(path)) is None:
            # Any word of one that does not parse may be a resource.
            words = {"resources": re.findall(r"[\w./-]+", self._manifests.content(path))}
            plan = self._plans[path] = self._manifests.data(path) or (words if path in self._manifests.problems else {})
        self._open.append(folder)
        with self._manifests.reading(path, ""):
            objects = self._included(folder, plan, list(objects), applied)
            for target, patch in self._patches(folder, plan, objects):
                self._budget.spend_on(target, [None] * len(objects))
                targets = {id(each) for each in objects if _is_target(each, target or patch)}
                self._budget.spend_on([patch] * len(targets))
                patched = (_patched(each, patch) if id(each) in targets else each for each in objects)
                objects = [each for each in patched if each.get("$patch") != "delete"]
            self._budget.spend(len(objects) * len(tables(at(plan, "replicas"))))
            objects = _renamed(_with_overrides(objects, plan), text_at(plan, "namePrefix"), text_at(plan, "nameSuffix"))
        self._open.pop()
        self._manifests.note_shaping(path, objects)
        return objects

    def _included(self, folder: str, plan: Any, objects: list[Table], applied: set[str]) -> list[Table]:
        self._budget.spend_on(plan, objects)
        if self.kustomizations[folder] not in self._manifests.problems:
            self._check_members(folder, plan)
        for member in self._members(folder, *texts(at(plan, "resources")), *texts(at(plan, "bases"))):
            added = self.build(member) if member in self.kustomizations else self._manifests.objects(member)
            self._budget.spend_on(added)
            objects += added
        for component in self._members(folder, *texts(at(plan, "components"))):
            if component in self.kustomizations and component not in applied:
                applied.add(component)
                objects = self._apply(component, objects, applied)
        return objects

    def _check_members(self, folder: str, plan: Any) -> None:
        problems = self._manifests.problems
        named = (name for key in ("resources", "bases", "components") for name in texts(at(plan, key)) if name)
        for path in (os.path.normpath(os.path.join(folder, name)) for name in named if not _REMOTE.match(name)):
            if path in self._open:
                cycle = Problem("it includes itself, which kustomize refuses", "")
                problems.setdefault(self.kustomizations[folder], cycle)
            elif path not in self._paths and path not in self.kustomizations:
                problems.setdefault(path, Problem("a kustomization names it, but it is missing or left out", ""))

    def _members(self, folder: str, *names: str) -> list[str]:
        """The known paths among the names, which are marked as used.

        One that closes a cycle is left out, or no member of the cycle would be outermost.
        """
        paths = (os.path.normpath(os.path.join(folder, name)) for name in names)
        members = [
            path for path in paths if (path in self._paths or path in self.kustomizations) and path not in self._open
        ]
        self.used.update(members)
        return members

    def _patches(self, folder: str, plan: Any, objects: list[Table]) -> Iterator[tuple[Any, Any]]:
        """Each patch of a kustomization, after its target if it is given one."""
        listed = [*tables(at(plan, "patches")), *tables(at(plan, "patchesJson6902"))]
        sources = [(entry.get("target"), text_at(entry, "path") or text_at(entry, "patch")) for entry in listed]
        sources += [(None, each) for key in ("patches", "patchesStrategicMerge") for each in texts(at(plan, key))]
        for target, source in sources:
            files = [path for path in self._members(folder, source) if path in self._paths]
            path = files[0] if files else self.kustomizations[folder]
            text = plain_text(path, self._manifests.content(path) if files else source)
            self._budget.spend_on(text.content)
            yield from ((target, patch) for patch in self._manifests.documents(path, text) if patch)
            self._manifests.note_shaping(path, objects)


def _is_target(candidate: Table, target: Any) -> bool:
    name = text_at(target, "name") or text_at(target, "metadata", "name")
    names = (text_at(candidate, "metadata", "name"), text_at(candidate, "metadata", "originalName"))
    selects = at(target, "labelSelector") or at(target, "annotationSelector")
    # A name is a regular expression, which seldom holds more than these.
    is_named = any(fnmatchcase(each, part.replace(".*", "*")) for each in names for part in name.split("|"))
    return text_at(target, "kind") in ("", candidate.get("kind")) and (is_named if name else not selects)


def _patched(original: Table, patch: Any) -> Any:
    if isinstance(patch, Table):
        body = copy(patch)
        body.pop("metadata", None)
        return _merged(original, body)
    for step in tables(patch):
        keys = [key.replace("~1", "/") for key in text_at(step, "path").split("/")[1:]]
        if keys and step.get("op") in ("add", "replace", "remove"):
            original = _edited(original, keys, step["op"], step.get("value"))
    return original


def _merged(original: Any, patch: Any) -> Any:
    """The result of a strategic merge, in which lists of named things merge by name."""
    if isinstance(original, Table) and isinstance(patch, Table):
        merged = copy(original)
        merged.update({key: _merged(original.get(key), value) for key, value in patch.items()})
        return merged
    if tables(original) and tables(patch) and all(text_at(item, "name") for item in (*original, *patch)):
        by_name = {text_at(item, "name"): item for item in original}
        by_name |= {text_at(item, "name"): _merged(by_name.get(text_at(item, "name")), item) for item in patch}
        return [item for item in by_name.values() if item.get("$patch") != "delete"]
    return patch


def _edited(holder: Any, keys: list[str], operation: str, value: Any) -> Any:
    """`holder` after one step of a JSON patch. A path that leads nowhere changes nothing."""
    key, rest = keys[0], keys[1:]
    if isinstance(holder, list) and (key == "-" or (key.isascii() and key.isdecimal() and len(key) < 9)):
        position = len(holder) if key == "-" else int(key)
        if rest:
            return [_edited(item, rest, operation, value) if i == position else item for i, item in enumerate(holder)]
        return [*holder[:position], *[value] * (operation != "remove"), *holder[position + (operation != "add") :]]
    if not isinstance(holder, Table):
        return holder
    edited = copy(holder)
    edited[key] = _edited(holder.get(key), rest, operation, value) if rest else None if operation == "remove" else value
    return edited


def _with_overrides(objects: list[Table], plan: Any) -> list[Table]:
    images = {text_at(entry, "name"): text_at(entry, "newName") for entry in tables(at(plan, "images"))}
    counts = tables(at(plan, "replicas"))

    def with_image(container: Any) -> Any:
        name = images.get(_TAG.sub("", text_at(container, "image")))
        return _edited(container, ["image"], "replace", name) if name else container

    def overridden(each: Table) -> Table:
        for entry in (entry for entry in counts if _is_target(each, entry)):
            each = _edited(each, ["spec", "replicas"], "replace", entry.get("count"))
        for key in ("containers", "initContainers") if images and keys_to_pod(each) else ():
            each = _mapped(each, [*keys_to_pod(each), key], with_image)
        return each

    return list(map(overridden, objects))


def _renamed(objects: list[Table], prefix: str, suffix: str) -> list[Table]:
    """The objects with a prefix and suffix on their names, and on the references to those.

    A ServiceAccount that is not among the objects is taken to be renamed with them.
    """
    own = {text_at(each, "metadata", "name") for each in objects}

    def rename(holder: Any, *keys: str) -> Any:
        name = text_at(holder, *keys)
        return holder if name in ("", "default") else _edited(holder, list(keys), "replace", prefix + name + suffix)

    def renamed(each: Table) -> Table:
        original = text_at(each, "metadata", "originalName") or text_at(each, "metadata", "name")  # for later patches
        each = rename(_edited(each, ["metadata", "originalName"], "add", original), "metadata", "name")
        each = rename(each, *keys_to_pod(each), "serviceAccountName")
        each = rename(each, "roleRef", "name") if text_at(each, "roleRef", "name") in own else each
        return _mapped(each, ["subjects"], lambda subject: rename(subject, "name"))

    return list(map(renamed, objects)) if prefix or suffix else objects


def _mapped(holder: Table, keys: list[str], change: Callable[[Any], Any]) -> Table:
    """`holder`, with each item of the list under the keys changed."""
    items = at(holder, *keys)
    return _edited(holder, keys, "replace", list(map(change, items))) if isinstance(items, list) else holder
