"""Applies kustomizations to their bases: patches, images, replicas and name prefixes. Remote bases are passed over."""

import os.path
import re
from collections.abc import Iterator
from copy import copy
from fnmatch import fnmatchcase
from typing import Any

from kubeheft._deploy.manifests.documents import Table, at, plain_text, tables, text_at, texts
from kubeheft._deploy.manifests.reading import Manifests
from kubeheft._deploy.manifests.workloads import containers_of, pod_of

_NAMES = ("kustomization.yaml", "kustomization.yml")
_MOST_OBJECTS = 5000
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
        self.kustomizations = {os.path.dirname(p): p for p in manifests.paths if os.path.basename(p) in _NAMES}
        self.used = set(self.kustomizations.values())
        self._manifests = manifests
        self._paths = set(manifests.paths)
        self._built: dict[str, list[Table]] = {}
        self._open: list[str] = []  # the folders that are being applied, outermost first

    def build(self, folder: str) -> list[Table]:
        if folder not in self._built:
            self._built[folder] = self._apply(folder, [], set())
        return self._built[folder]

    def _apply(self, folder: str, objects: list[Table], applied: set[str]) -> list[Table]:
        """The objects after a folder's kustomization. `applied` holds the components that they have been through."""
        plan = self._manifests.data(self.kustomizations[folder])
        self._open.append(folder)
        for member in self._members(folder, *texts(at(plan, "resources")), *texts(at(plan, "bases"))):
            added = self.build(member) if member in self.kustomizations else self._manifests.objects(member)
            objects = (objects + added)[:_MOST_OBJECTS]
        for component in self._members(folder, *texts(at(plan, "components"))):
            if component in self.kustomizations and component not in applied:
                applied.add(component)
                objects = self._apply(component, objects, applied)
        self._open.pop()
        for target, patch in self._patches(folder, plan):
            patched = (_patched(each, patch) if _is_target(each, target or patch) else each for each in objects)
            objects = [each for each in patched if each.get("$patch") != "delete"]
        objects = [_with_overrides(each, plan) for each in objects]
        return _renamed(objects, text_at(plan, "namePrefix"), text_at(plan, "nameSuffix"))

    def _members(self, folder: str, *names: str) -> list[str]:
        """The known paths among the names, which are marked as used.

        One that closes a cycle is left out, or no member of the cycle would be outermost.
        """
        paths = (os.path.normpath(os.path.join(folder, name)) for name in names)
        known = (path for path in paths if path in self._paths or path in self.kustomizations)
        members = [path for path in known if path != folder and path not in self._open]
        self.used.update(members)
        return members

    def _patches(self, folder: str, plan: Any) -> Iterator[tuple[Any, Any]]:
        """Each patch of a kustomization, after its target if it is given one."""
        listed = [*tables(at(plan, "patches")), *tables(at(plan, "patchesJson6902"))]
        sources = [(entry.get("target"), text_at(entry, "path") or text_at(entry, "patch")) for entry in listed]
        sources += [(None, each) for key in ("patches", "patchesStrategicMerge") for each in texts(at(plan, key))]
        for target, source in sources:
            files = [path for path in self._members(folder, source) if path in self._paths]
            path = files[0] if files else self.kustomizations[folder]
            text = plain_text(path, self._manifests.content(path) if files else source)
            yield from ((target, patch) for patch in self._manifests.documents(path, text) if patch)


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


def _with_overrides(original: Table, plan: Any) -> Table:
    for entry in tables(at(plan, "replicas")):
        if _is_target(original, entry):
            original = _edited(original, ["spec", "replicas"], "replace", entry.get("count"))
    images = {text_at(entry, "name"): text_at(entry, "newName") for entry in tables(at(plan, "images"))}
    for container in containers_of(original) if images else ():
        if renamed := images.get(_TAG.sub("", text_at(container, "image"))):
            original = _replaced(original, container, "image", renamed)
    return original


def _renamed(objects: list[Table], prefix: str, suffix: str) -> list[Table]:
    """The objects with a prefix and suffix on their names, and on the references to those.

    A ServiceAccount is not among the objects, and is taken to be renamed with them.
    """
    own = {text_at(each, "metadata", "name") for each in objects}
    renamed = []
    for each in objects if prefix or suffix else ():
        metadata = at(each, "metadata")
        named = [(metadata, "name"), *((subject, "name") for subject in tables(at(each, "subjects")))]
        named += [(pod_of(each), "serviceAccountName")]
        named += [(at(each, "roleRef"), "name")] if text_at(each, "roleRef", "name") in own else []
        for holder, key in named:
            if text_at(holder, key) not in ("", "default"):
                each = _replaced(each, holder, key, prefix + text_at(holder, key) + suffix)
        original = text_at(metadata, "originalName") or text_at(metadata, "name")  # by which later patches may go
        renamed.append(_edited(each, ["metadata", "originalName"], "add", original))
    return renamed or objects


def _replaced(node: Any, holder: Table, key: str, value: str) -> Any:
    """`node`, with one key changed in a table somewhere inside it."""
    if node is holder:
        return _edited(holder, [key], "replace", value)
    if not isinstance(node, Table | list):
        return node
    changed: Any = copy(node)
    is_same = True
    for position, child in node.items() if isinstance(node, Table) else enumerate(node):
        changed[position] = _replaced(child, holder, key, value)
        is_same &= changed[position] is child
    return node if is_same else changed
