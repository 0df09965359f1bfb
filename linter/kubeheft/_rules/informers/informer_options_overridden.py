from collections.abc import Iterator
from os.path import basename

from msgspec.structs import replace

from kubeheft._facts import UNSET, Informer, Override, Request
from kubeheft._holes import HOLE
from kubeheft._load.factors import shown
from kubeheft._load.rates import ONCE, TIMER_RUNS, Rate
from kubeheft._load.severity import Harm
from kubeheft._options import never_selects
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.priced_facts import PricedFacts
from kubeheft._rules.rule import Diagnosis, Rule
from kubeheft._rules.suggestions.copies import (
    WATCH_VERBS,
)
from kubeheft._rules.suggestions.suggestion import Suggestion
from kubeheft._rules.wording import collection, every, plural, rebuilding, when
from kubeheft._server import format_bytes

_MESSAGES = {
    "list-options-dropped": "This list drops the {driver}'s options, so each sync of {plural} loses its version",
    "watch-options-dropped": (
        "This watch drops the {driver}'s options, so each reconnect replays the {plural} and misses deletions"
    ),
    "watch-version-overwritten": (
        "The watch's resourceVersion is overwritten, so each reconnect replays the {plural} and misses deletions"
    ),
}
_RESUMES = "a reconnect then sends only what has changed"


def check(facts: PricedFacts) -> Iterator[Diagnosis]:
    overrides = facts.all(Override)
    watches = {_list_watch(each) for each in overrides if each.kind != "list-options-dropped"}
    for override in overrides:
        # A ListWatch that drops the options of both its calls has one fault.
        if override.kind != "list-options-dropped" or _list_watch(override) not in watches:
            yield _overridden(facts, override)
    for informer in facts.all(Informer):
        if informer.relist_period.state == "set" and all(map(_is_positive, informer.relist_period.values)):
            yield _relisting(facts, informer)


def _list_watch(override: Override) -> tuple[object, ...]:
    return override.place.path, override.place.function, override.resource


def _overridden(facts: PricedFacts, override: Override) -> Diagnosis:
    lists = override.kind == "list-options-dropped"
    sent = Request(
        place=override.place,
        library=override.library,
        verb="list" if lists else "watch",
        resource=override.resource,
        scope=override.scope,
        senders=override.senders,
        timing=override.timing,
        supposes=override.supposes,
        options=override.options if lists else replace(override.options, resource_version=UNSET),
    )
    priced = facts.price(sent)
    weight = priced.weight(None if lists else ONCE)
    harm: Harm = "none" if lists or override.is_a_wait else "misbehaves"
    driver = "RetryWatcher" if override.starts_from else "reflector"
    message = _MESSAGES[override.kind].format(plural=plural(override), driver=driver)
    return RULE.finding(
        override.place, message, [_suggestion(override)], priced=priced, weight=weight, harm=harm, via=override.via
    )


def _suggestion(override: Override) -> Suggestion:
    library = override.library
    if override.starts_from:
        # Passing the options on would make things worse here.
        start = f'starts from "{override.starts_from.value}"' if override.starts_from.value else "falls behind"
        changes = f"Do not just pass the options on: a RetryWatcher that {start} gets a 410, and then stops for good."
        changes += " An informer calls handlers in place of filling a channel, and retries a denial for ever."
        step = "replace the RetryWatcher with an informer on the same objects, which lists first and again after a 410"
        if repeat := rebuilding(override):
            where = f"{basename(repeat.place.path)}:{repeat.place.line}"
            step += f". Build it once and share it, as this code runs {when(repeat)}, from {where}"
        return Suggestion(step, "follow", library, saving=_RESUMES, needs=WATCH_VERBS, changes=changes)
    if override.kind == "watch-version-overwritten":
        changes = 'To page the first list, clear the version only when it is "0".'
        return Suggestion(
            "leave the resourceVersion of watches alone", "forward", library, saving=_RESUMES, changes=changes
        )
    step = "add your selectors to the options that the reflector passes in, and send those"
    if never_selects(override.options):
        step = "send the options that the reflector passes in"
    saving = "the watch cache then serves each sync" if override.kind == "list-options-dropped" else _RESUMES
    return Suggestion(step, "forward", library, saving=saving)


def _relisting(facts: PricedFacts, informer: Informer) -> Diagnosis:
    priced, period = facts.price(informer), informer.relist_period.value
    pace = every(float(period)) if period else "each period"
    size = format_bytes(priced.cost.returned_bytes)
    message = f"This informer's resync lists {collection(informer)} again {pace} ({size})"
    changes = "The watch keeps the copy current. To revisit objects, loop over that copy."
    suggestions = [
        Suggestion("leave resync_period at 0", "share", informer.library, saving="one list in all", changes=changes)
    ]
    weight = priced.weight(Rate(shown(60 / float(period)) if period else TIMER_RUNS))
    return RULE.finding(informer.place, message, suggestions, priced=priced, weight=weight, via=informer.via)


def _is_positive(seconds: str) -> bool:
    return seconds == HOLE or (seconds.replace(".", "", 1).isdecimal() and float(seconds) > 0)


RULE: Rule = Rule(
    code="KH305",
    name="informer-options-overridden",
    summary="A ListWatch or tweak function undoes the reflector's options, or an informer's resync lists again.",
    explanation="""\
A reflector passes each list and watch the resourceVersion to resume from, and asks for bookmarks. Code that sends fresh
options in their place, or a tweak function that sets the resourceVersion (it runs for watches too), makes every
reconnect replay all objects. Deletions in the gap are never delivered, so the cache keeps objects that are gone. That
is a warning at any size. Dropping the options of the list alone is weighed by its cost, and so is a watch that only
waits for an object to reach some state.

Clearing the resourceVersion only when it is "0", to get a paged first list, is fine.

In Go a resync is local. In the Python `SharedInformer`, a `resync_period` repeats the full list.""",
    examples=(
        Example(
            "go",
            """
func Source(ctx context.Context, cs kubernetes.Interface, ns string) *cache.ListWatch {
    return &cache.ListWatch{
        ListFunc: func(opts metav1.ListOptions) (runtime.Object, error) {
            opts.LabelSelector = "app=web"
            return cs.CoreV1().Pods(ns).List(ctx, opts)
        },
        WatchFunc: func(opts metav1.ListOptions) (watch.Interface, error) {
            opts = metav1.ListOptions{LabelSelector: "app=web"}
            return cs.CoreV1().Pods(ns).Watch(ctx, opts)
        },
    }
}
""",
            {'opts = metav1.ListOptions{LabelSelector: "app=web"}': 'opts.LabelSelector = "app=web"'},
        ),
        Example(
            "python",
            """
def pods():
    core = client.CoreV1Api()
    return informer.SharedInformer(core.list_pod_for_all_namespaces, resync_period=60)
""",
            {", resync_period=60": ""},
        ),
    ),
    references=(links.WATCHES,),
    check=check,
    is_beside_the_load=True,
    precedence=180,
)
