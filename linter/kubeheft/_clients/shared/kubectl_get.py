"""What one command line of `kubectl get` asks the server for."""

import re
from collections.abc import Iterator
from itertools import dropwhile
from typing import NamedTuple

from kubeheft._clients.shared.command_lines import Words
from kubeheft._clients.shared.resources import named, part_of
from kubeheft._clients.shared.type_arguments import named_by
from kubeheft._clients.shared.urls import PARAMETERS, parse_url
from kubeheft._facts import Resource, Verb
from kubeheft._holes import HOLE

_PROGRAM = re.compile(r"(.*/)?(kubectl|oc)(\.exe)?")
_RUNS_THE_REST = re.compile(r"sudo|env|time|timeout|k3s|k0s|microk8s|minikube|do|then|if|until|\d+[smh]?|\w+=.*")
_SHORT = {"A": "all-namespaces", "n": "namespace", "l": "selector", "o": "output", "w": "watch", "h": "help"}
_TAKES_A_VALUE = {
    *("namespace", "selector", "field-selector", "sort-by", "chunk-size", "output", "template", "label-columns", "L"),
    *("filename", "f", "kustomize", "k", "raw", "subresource", "context", "kubeconfig", "cluster", "user", "token"),
    *("server", "s", "as", "as-group", "as-uid", "request-timeout", "v", "cache-dir", "tls-server-name"),
    *("certificate-authority", "client-certificate", "client-key"),
}
_PAGE_SIZE = "500"


class Asked(NamedTuple):
    verb: Verb
    resource: Resource | None
    namespace: str | None  # None is all of them
    options: dict[str, str | None]  # by the names of the fields of `Options`; None where a hole may set it
    is_table: bool = False  # the server sends the columns and each object's metadata
    is_sorted: bool = False


class Command:
    def __init__(self, words: Words) -> None:
        self.flags: dict[str, str] = {}
        self._program, *rest = [*dropwhile(_RUNS_THE_REST.fullmatch, words)] or [""]
        self._operands = list(self._less_flags(iter(rest)))
        # Holes before the verb stand for flags, such as those that choose a cluster.
        self._verb, *self._wanted = [*dropwhile(HOLE.__eq__, self._operands)] or [HOLE]

    def _less_flags(self, words: Iterator[str]) -> Iterator[str]:
        for word in words:
            if not word.startswith("-"):
                yield from filter(None, [word])
            for name, value in _flags_in(word):
                self.flags[name] = value if value is not None else next(words, "") if name in _TAKES_A_VALUE else "true"

    @property
    def is_decided(self) -> bool:
        """Whether the words show what is read, or that it is some other command."""
        if not _PROGRAM.fullmatch(self._program):
            # Asking the callers is slow, so flags of its own are enough to rule an unknown program out.
            return self._program != HOLE or (self._verb != "get" and (bool(self.flags) or self._verb != HOLE))
        return HOLE not in (self._verb, self.flags.get("raw")) and (
            self._verb != "get" or HOLE not in "".join(self._wanted[:1])
        )

    @property
    def is_unresolved(self) -> bool:
        """Whether it is kubectl, and may read something that the words do not show."""
        return (
            bool(_PROGRAM.fullmatch(self._program))
            and self._verb in (HOLE, "get")
            and not any(self.asked())
            and "help" not in self.flags
        )

    def _is_on(self, flag: str) -> bool:
        return self.flags.get(flag, "false") != "false"

    def asked(self) -> Iterator[Asked]:
        if not _PROGRAM.fullmatch(self._program) or self._verb not in ("get", "logs") or "help" in self.flags:
            return
        if self._verb == "logs":
            yield Asked("get", part_of(named("pods", ""), "log"), self.flags.get("namespace") or HOLE, {})
            return
        wanted, flags = self._wanted, self.flags
        if url := parse_url(flags.get("raw", "")):
            given: dict[str, str | None] = {name: url.query.get(key, "") for key, name in PARAMETERS.items()}
            yield Asked(
                "get" if url.names_one else "watch" if "watch" in url.query else "list",
                url.resource,
                url.namespace,
                given,
            )
            return
        # No name may stand beside these flags, so there a hole can only hold more flags.
        if is_list := self._is_on("all-namespaces") or "selector" in flags or "field-selector" in flags:
            wanted = wanted[:1]
        elif wanted == [HOLE]:
            return
        unstated = None if is_list and HOLE in self._wanted[1:] else ""
        selectors: dict[str, str | None] = {
            "label_selector": flags.get("selector", unstated),
            "field_selector": flags.get("field-selector", unstated),
        }
        namespace = None if self._is_on("all-namespaces") else flags.get("namespace") or HOLE
        watches = self._is_on("watch") or self._is_on("watch-only")
        is_sorted = bool(flags.get("sort-by")) and not watches
        is_table = flags.get("output", "wide") == "wide" and flags.get("server-print") != "false"
        is_table &= not is_sorted and "template" not in flags
        size = "0" if is_sorted else flags.get("chunk-size", _PAGE_SIZE)
        for resource, name in named_by(wanted):
            if name:
                yield Asked("get", part_of(resource, flags.get("subresource")), namespace, {})
                resumed = {"field_selector": f"metadata.name={name}", "resource_version": "0"}
            else:
                options = selectors | {"limit": "" if size == "0" else size}
                yield Asked("list", resource, namespace, options, is_table, is_sorted)
                resumed = {"resource_version": HOLE}
            if watches:
                yield Asked("watch", resource, namespace, selectors | resumed, is_table)


def _flags_in(word: str) -> Iterator[tuple[str, str | None]]:
    """The flags that a word sets, each with the value that it gives them: `--watch`, `-Aw`, `-ojson`, `-n=shop`."""
    if word.startswith("--"):
        name, equals, value = word[2:].partition("=")
        yield name, value if equals else None
    elif word.startswith("-"):
        for after, letter in enumerate(word[1:], 2):
            name, rest = _SHORT.get(letter, letter), word[after:]
            if rest and (name in _TAKES_A_VALUE or rest[0] == "="):
                yield name, rest.removeprefix("=")
                return
            yield name, None
