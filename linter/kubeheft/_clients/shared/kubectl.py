"""`kubectl get` and `oc get` in a subprocess, whichever language starts it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache

from kubeheft._clients.reader import Reader, explain, in_file, place_of
from kubeheft._clients.shared.callers import deciding_calls
from kubeheft._clients.shared.command_lines import Words
from kubeheft._clients.shared.kubectl_get import Asked, Command
from kubeheft._clients.usage.request import sent_at
from kubeheft._facts import Fact, Language, Library, Option, Options, Request, Unresolved
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._holes import HOLE
from kubeheft._prefilter import OC

_MARKS = tuple(mark.encode() for mark in ("kubectl", *OC))
_UNSORTED = "kubectl's own chunks, by dropping --sort-by and sorting in your code"
_CHOOSES_A_PART = ("namespace", "context", "kubeconfig", "cluster", "server")


class Subprocesses:
    def __init__(
        self, language: Language, starts: Callable[[Reader], Iterable[Ref]], words: Callable[[Flow, Ref], list[Words]]
    ) -> None:
        """Sets up the search. `starts` gives the calls that start a program, and `words` the commands of one."""
        self._language = language
        self._starts = starts
        self._words = words

    def find(self, reader: Reader, file: File) -> list[Fact]:
        return in_file(file, _found_by(reader, self)) if reader.has_text(*_MARKS) else []

    def requests(self, reader: Reader) -> list[Fact]:
        """The requests, each at the call that spells its command. One helper often starts all of a project's."""

        command = cache(Command)

        @cache
        def commands(start: Ref) -> list[Command]:
            return list(map(command, dict.fromkeys(self._words(reader.flow, start))))

        def is_decided(start: Ref) -> bool:
            return all(command.is_decided for command in commands(start))

        calls = (pair for start in self._starts(reader) for pair in deciding_calls(reader.flow, start, is_decided))
        return [request for site, start in calls for request in self._requests(reader, site, start, commands(start))]

    def _requests(self, reader: Reader, site: Ref, start: Ref, commands: list[Command]) -> Iterator[Fact]:
        if any(command.is_unresolved for command in commands):
            yield Unresolved(place_of(site))
        alike: dict[object, list[Asked]] = {}
        for asked in (asked for command in commands for asked in command.asked()):
            alike.setdefault((asked.verb, asked.resource, asked.namespace is None), []).append(asked)
        parts = {(each.resource, each.namespace) for ways in alike.values() for each in ways}
        is_open = any(HOLE in command.flags.get(flag, "") for command in commands for flag in _CHOOSES_A_PART)
        # Only then can a loop around the call ask for a different part in each round.
        varies = is_open or len(parts) > 1 or any(resource is None for resource, _ in parts)
        identity = [*site.items, *site.keywords("args")] if varies else []
        for ways in alike.values():
            first, namespaces = ways[0], {each.namespace for each in ways}
            options = Options(
                **{name: _option([each.options.get(name, "") for each in ways]) for name in first.options}
            )
            request = Request(
                place=place_of(site),
                library=self._library(any(each.is_sorted for each in ways)),
                verb=first.verb,
                resource=first.resource,
                scope="cluster" if first.namespace is None else "namespace",
                namespace=first.namespace if len(namespaces) == 1 and HOLE not in (first.namespace or "") else None,
                options=options,
                metadata_only=all(each.is_table for each in ways),
                paged=bool(options.limit.values),
                via=explain(site, [(start, "it is started here")]),
            )
            # kubectl always starts the watch of one object afresh, so there is nothing to ask of its caller.
            is_afresh = options.resource_version.value == "0"
            yield request if is_afresh else sent_at(request, site, identity, holders=[])

    def _library(self, is_sorted: bool) -> Library:
        return Library(
            "kubectl",
            self._language,
            paging=_UNSORTED if is_sorted else "--chunk-size=500",
            field_selector="--field-selector",
            label_selector="--selector",
        )


def _option(texts: list[str | None]) -> Option:
    return Option(tuple(dict.fromkeys(filter(None, texts))), unset="" in texts, unknown=None in texts)


@remembered
def _found_by(reader: Reader, search: Subprocesses) -> list[Fact]:
    return search.requests(reader)
