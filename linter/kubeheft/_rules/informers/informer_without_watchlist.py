from collections import defaultdict
from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import Informer, WatchListSetting
from kubeheft._findings import Finding
from kubeheft._rules import links
from kubeheft._rules.context import Fleet
from kubeheft._rules.example import Example
from kubeheft._rules.faults import is_events
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Rule
from kubeheft._rules.weight import Weighed
from kubeheft._rules.wording import collection, on
from kubeheft._server import format_bytes

_TURN_ON = {
    "go": "Upgrade to client-go v0.35 (controller-runtime v0.23), or on v0.31-v0.34 set"
    " KUBE_FEATURE_WatchListClient=true in the program's environment",
    "python": "With kopf 1.45 or later, set settings.watching.initial_streaming = True at startup",
}
_SWITCH = {"go": ("WatchListClient", "client-go"), "python": ("initial_streaming", "kopf")}


def check(facts: PricedFacts) -> Iterator[Finding]:
    versions = facts.target.versions_with("watch_list")
    programs: dict[object, list[tuple[Informer, WatchListSetting, Weighed]]] = defaultdict(list)
    for informer in facts.all(Informer) if versions else ():
        # A list of Events is paged already, and streaming it from etcd would hold more.
        if (setting := informer.watch_list) and not setting.enabled and not is_events(informer):
            # The sub-commands of one executable share its client-go, and so its cure.
            entries: set[object] = {sender.program.entry for sender in informer.senders}
            for entry in entries or {setting.module}:
                programs[entry].append((informer, setting, facts.weigh(informer).on(versions)))
    for informers in programs.values():
        informers.sort(key=lambda each: (-each[2].weight, each[0].place))
        yield _finding(facts, *informers[0])


def _finding(facts: PricedFacts, informer: Informer, setting: WatchListSetting, weighed: Weighed) -> Finding:
    switch, library = _SWITCH[informer.library.language]
    step = _TURN_ON[informer.library.language]
    if setting.explicit:
        state, step = "is switched off", "Unless a proxy or an aggregated API needs it off, switch it back on"
    elif setting.enabled is None:
        state = f"may be off (the {library} version is not known)"
    else:
        state = f"is off in {library} {setting.library_version}" if setting.library_version else "is off"
    size, lists = format_bytes(weighed.cost.returned_bytes), "one list" if weighed.cost.pages == 1 else "a paged list"
    message = f"{switch} {state}, so this informer on {collection(informer)} syncs with {lists} ({size})"
    streamed = facts.weigh(replace(informer, watch_list=replace(setting, enabled=True))).on(weighed.versions)
    # Measured on 1.34: once the server streams its lists, a watch-list no longer lowers its peak.
    streams_lists = weighed.cost.kube_version in facts.target.versions_with("streaming_lists")
    held = (format_bytes(each.cost.held_bytes) for each in (streamed, weighed))
    gain = "{} held in place of {}".format(*held)
    if streams_lists:
        gain = "the client no longer buffers one huge reply, though these servers stream lists too and gain little"
        weighed = replace(weighed, fleet=Fleet())
    advice = (
        f"{step}. The sync is then streamed {on(weighed)}: {gain}. This covers every informer in the program.\n"
        "Test it first with any fake client or proxy: one that sends no final bookmark never syncs."
    )
    severity = "note" if setting.enabled is None else weighed.severity()
    via = [*informer.via, *filter(None, [setting.decided_at])]
    return RULE.finding(informer.place, severity, message, advice, weighed=weighed, via=via, module=setting.module)


RULE: Rule = Rule(
    code="KH301",
    name="informer-without-watchlist",
    summary="A program's informers fetch their first copy as one list, where the server could stream it.",
    explanation="""\
A classic informer starts with a list at resourceVersion "0", which comes back in one piece. When many replicas restart
together, kube-apiserver holds one such reply for each. With WatchListClient the informer opens a watch that sends the
objects one at a time, and falls back to a list on a server that cannot. From 1.33 the server streams its lists too, so
there the gain is mostly the client's.

Servers have WatchList by default on 1.32 and from 1.34, over etcd 3.4.31, 3.5.13 or later. client-go uses it by default
from v0.35, and controller-runtime from v0.23. kubeheft reads the version from go.mod, and looks for the switch in code,
manifests, Helm charts and Dockerfiles. For kopf the switch is `settings.watching.initial_streaming`.

A switch counts for the program whose code or container holds it. There is one finding for each program, on its dearest
informer, and one for each module's informers that no program reaches. It is a note when the library's version is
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
        ),
    ),
    references=(links.WATCH_LIST, f"{links.API_CONCEPTS}#streaming-lists"),
    check=check,
    stands_beside=True,
)
