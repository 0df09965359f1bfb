from collections import defaultdict
from collections.abc import Iterator
from os.path import basename
from pathlib import Path

from msgspec.structs import replace

from kubeheft._facts import Informer, Located, Override, Place, Request, Via, WatchListSetting
from kubeheft._load.calls import PricedCall, in_flight
from kubeheft._load.factors import Factor, shown
from kubeheft._load.fleet import Fleet
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_events
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import collection
from kubeheft._server import describe_versions, format_bytes

_TURN_ON = {
    "go": "upgrade to client-go v0.35 (controller-runtime v0.23), or on v0.31-v0.34 set"
    " KUBE_FEATURE_WatchListClient=true in the program's environment",
    "python": "set settings.watching.initial_streaming = True at startup",
}
_SWITCH = {"go": ("WatchListClient", "client-go"), "python": ("initial_streaming", "kopf")}


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    versions = facts.target.versions_with("watch_list")
    programs: dict[object, list[tuple[Informer, WatchListSetting, PricedCall]]] = defaultdict(list)
    for informer in facts.all(Informer) if versions else ():
        # A list of Events is paged already, and streaming it from etcd would hold more.
        if (setting := informer.watch_list) and not setting.enabled and not is_events(informer):
            # The sub-commands of one executable share its client-go, and so its suggestion.
            entries: set[object] = {sender.program.entry for sender in informer.senders}
            for entry in entries or {setting.module}:
                programs[entry].append((informer, setting, facts.price(informer).on(versions)))
    for informers in programs.values():
        informers.sort(key=lambda each: (-in_flight(each[2].estimate) * each[2].replicas, each[0].place))
        yield _finding(facts, *informers[0])


def _finding(facts: PricedFacts, informer: Informer, setting: WatchListSetting, priced: PricedCall) -> Diagnosis:
    switch, library = _SWITCH[informer.library.language]
    step = _TURN_ON[informer.library.language]
    if setting.explicit:
        state, step = "is switched off", "unless a proxy or an aggregated API needs it off, switch it back on"
    elif setting.enabled is None:
        state = f"may be off (the {library} version is not known)"
    else:
        state = f"is off in {library} {setting.library_version}" if setting.library_version else "is off"
    size, lists = format_bytes(priced.cost.returned_bytes), "one list" if priced.cost.pages == 1 else "a paged list"
    message = f"{switch} {state}, so this informer on {collection(informer)} syncs with {lists} ({size})"
    # Once the server streams its lists, a watch-list no longer lowers its peak.
    helps_server = priced.versions[-1] not in facts.target.versions_with("streaming_lists")
    saving = "the program no longer buffers one huge reply. From 1.33 the server streams lists too, and gains little"
    if helps_server:
        streamed = facts.price(replace(informer, watch_list=replace(setting, enabled=True))).on(priced.versions)
        saving = "{} held, in place of {}".format(*(format_bytes(each.cost.held_bytes) for each in (streamed, priced)))
    else:
        priced = replace(priced, fleet=Fleet())
    gains = shown(helps_server) * (
        shown(1) if setting.enabled is not None else Factor(1, 0, (f"that {switch} is off",))
    )
    # The switch covers every informer, and Events are then streamed from etcd in place of being paged.
    condition = "its informer on all Events can be narrowed first" if _watches_all_events(facts, informer) else ""
    via = [*informer.via, *filter(None, [setting.decided_at])]
    if blockers := _watches_that_cannot_stream(facts, informer, setting):
        where = ", ".join(f"{basename(place.path)}:{place.line}" for place in blockers)
        step = f"first send all the reflector's options at {where}, or no sync will end there. Then {step}"
        via += [Via(place, "this watch cannot ask for a stream") for place in blockers]
    suggestions = _suggestions(
        facts, informer, Suggestion(step, "stream", informer.library, saving=saving, condition=condition)
    )
    return RULE.finding(
        informer.place,
        message,
        suggestions,
        priced=priced,
        weight=priced.weight() * gains,
        via=via,
        module=setting.module,
    )


def _watches_that_cannot_stream(facts: PricedFacts, informer: Informer, setting: WatchListSetting) -> list[Place]:
    """The watches of the program's reflectors that leave out the options which ask for the final bookmark."""
    entries = {sender.program.entry for sender in informer.senders}

    def shares_the_switch(watch: Located) -> bool:
        if entries and watch.senders:
            return any(sender.program.entry in entries for sender in watch.senders)
        return Path(watch.place.path).is_relative_to(setting.module)

    overrides = facts.all(Override)
    watches = (each for each in facts.all(Request) if each.source == "informer" and each.verb == "watch")
    lacking: list[Located] = [each for each in watches if each.options.allow_watch_bookmarks.state == "unset"]
    lacking += [each for each in overrides if each.kind == "watch-options-dropped"]
    retried = {each.place for each in overrides if each.starts_from}
    return sorted({each.place for each in lacking if shares_the_switch(each)} - retried)


def _watches_all_events(facts: PricedFacts, informer: Informer) -> bool:
    programs = {sender.program for sender in informer.senders}
    wide = (each for each in facts.all(Informer) if is_events(each) and each.scope == "cluster")
    return any(sender.program in programs for each in wide for sender in each.senders)


def _suggestions(facts: PricedFacts, informer: Informer, suggestion: Suggestion) -> list[Suggestion]:
    streaming = facts.target.versions_with("watch_list")
    if informer.library.language == "go":
        changes = "It covers every informer of the program, which falls back to a list on a server without WatchList."
        changes += " Test it first with any fake client or proxy: one that sends no final bookmark never syncs."
        return [replace(suggestion, changes=changes)]
    needs = f"kopf 1.45, and WatchList on every server that it runs against, as on {describe_versions(streaming)}"
    changes = "kopf has no fallback: on any other server the operator gets a 422 and exits."
    return [replace(suggestion, needs=needs, changes=changes)] if streaming == facts.target.versions else []


RULE: Rule = Rule(
    code="KH301",
    name="informer-without-watchlist",
    summary="A program's informers fetch their first copy as one list, where the server could stream it.",
    explanation="""\
A classic informer starts with a list at resourceVersion "0", which comes back in one piece. When many replicas restart
together, kube-apiserver holds one such reply for each. With WatchListClient the informer opens a watch that sends the
objects one at a time, and in Go falls back to a list on a server that cannot. From 1.33 the server streams its lists
too, so there only the client gains, and the finding is a note.

Servers have WatchList by default on 1.32 and from 1.34, over etcd 3.4.31, 3.5.13 or later. client-go uses it by default
from v0.35, and controller-runtime from v0.23. kubeheft reads the version from go.mod, and looks for the switch in code,
manifests, Helm charts and Dockerfiles. For kopf the switch is `settings.watching.initial_streaming`. kopf has no
fallback, so it is only reported when every target version has WatchList.

A ListWatch whose watch drops the reflector's options (KH305) never asks for the stream, and its informer then waits for
ever. The advice names such watches, which must be fixed first.

A switch counts for the program whose code or container holds it. Each program gets one finding, on its most expensive
informer, as do a module's informers that no program reaches. It is a note when the library's version is
not known, and there is none when no target version has WatchList.""",
    examples=(
        Example(
            "go",
            """
func Pods(cs kubernetes.Interface) cache.SharedIndexInformer {
    return informers.NewSharedInformerFactory(cs, 0).Core().V1().Pods().Informer()
}
""",
            {
                "func Pods": """\
// Or upgrade client-go to v0.35, or set this in the Deployment.
func init() {
    os.Setenv("KUBE_FEATURE_WatchListClient", "true")
}

func Pods"""
            },
        ),
        Example(
            "python",
            """
@kopf.on.event("pods")
def on_pod(name, **_):
    print(name)
""",
            {
                "@kopf.on.event": """\
@kopf.on.startup()
def configure(settings, **_):
    settings.watching.initial_streaming = True


@kopf.on.event"""
            },
            kube_version=">=1.34",
        ),
    ),
    references=(links.WATCH_LIST, f"{links.API_CONCEPTS}#streaming-lists"),
    check=check,
    stands_beside=True,
)
