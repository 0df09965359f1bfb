"""What the checked code does, as frozen records. Clients write them; rules and reports read them."""

from typing import Any, Literal, get_args

from msgspec import Struct

from kubeheft._holes import HOLE

Language = Literal["go", "python"]
RequestScope = Literal["cluster", "namespace", "unknown"]
Verb = Literal["list", "watch", "get", "create", "update", "patch", "delete", "discovery"]  # an apply is a patch
OF_COLLECTIONS = ("list", "watch")  # the verbs that have options, and whose price grows with the cluster
READS = (*OF_COLLECTIONS, "get")
WRITES = ("create", "update", "patch", "delete")
RepeatKind = Literal["item", "timer", "forever", "wait", "reconcile", "event", "request"]  # see Repeat
Encoding = Literal["json", "protobuf"]
# How the replicas of a program get to some code: as they start or by the clock, when an object changes, or one at a
# time, as each waits for a signal, a caller, a lock or a change of its own.
Timing = Literal["together", "on events", "apart"]
TIMINGS: tuple[Timing, ...] = get_args(Timing)
# What gets a program to some code: its start, a clock, a change or a caller, a failure, or nothing as it is shipped.
When = Literal["timer", "event", "unknown", "start", "error", "off"]
BUSIEST_FIRST: tuple[When, ...] = get_args(When)
# A call behind so many tests, none of which can be decided, seldom runs in every round.
MANY_DOUBTS = 5


class Place(Struct, frozen=True, order=True):
    """A spot in a file. Lines and columns start at 1, and columns count characters."""

    path: str  # absolute
    line: int  # for a call, the line of the called method's name
    column: int
    end_column: int  # just past that name
    first_line: int  # the whole expression
    last_line: int
    start: int  # the whole expression, as offsets into the text as UTF-8 with no BOM and its own line ends
    end: int
    function: str = ""  # "Type.method" or "function"; empty at the top level


Chain = tuple[Place, ...]  # calls that lead to one another, outermost first


def whole_line(path: str, line: int, function: str = "") -> Place:
    """A place in a file that is not source code, such as a manifest."""
    return Place(path, line, 1, 1, line, line, 0, 0, function)


class Via(Struct, frozen=True, order=True):
    """Another place that explains an entry."""

    place: Place
    note: str


CLIENT_ORIGIN = "the client comes from here"  # the one note that says nothing of what is sent


class Choice(Struct, frozen=True):
    """One of several values that something may have."""

    text: str | None  # None if it could not be followed
    places: tuple[Place, ...]  # where it arises or is passed on, as far as that is on a branch
    value: Any = None  # flow's own, where it may be a setting


class Option(Struct, frozen=True):
    """Everything one query parameter may be, over all branches and callers."""

    values: tuple[str, ...] = ()  # what some path sets it to; a value may contain or be HOLE
    unset: bool = False  # some path leaves it out, or gives it an empty value
    unknown: bool = False  # some path could not be followed
    written_at: tuple[Place, ...] = ()  # the literals among `values`
    bound: Via | None = None  # where a bound of the analysis kept it from being followed, and which
    choices: tuple[Choice, ...] = ()  # until the run is known, and only if a branch or a setting may have a say

    @property
    def state(self) -> Literal["unset", "set", "unknown"]:
        if self.unknown or (self.unset and self.values):
            return "unknown"
        return "set" if self.values else "unset"

    @property
    def value(self) -> str | None:
        """The one value that is always sent, if all of it is known."""
        certain = self.state == "set" and len(self.values) == 1 and HOLE not in self.values[0]
        return self.values[0] if certain else None


UNSET = Option(unset=True)
UNKNOWN = Option(unknown=True)
SOME_SHARD = Option((HOLE,))  # a shard selector that a library builds


class Options(Struct, frozen=True):
    resource_version: Option = UNSET
    resource_version_match: Option = UNSET
    limit: Option = UNSET
    continue_token: Option = UNSET
    field_selector: Option = UNSET
    label_selector: Option = UNSET
    allow_watch_bookmarks: Option = UNSET  # its only value is "true"
    send_initial_events: Option = UNSET  # "true" or "false"
    shard_selector: Option = UNSET


class Resource(Struct, frozen=True, order=True, omit_defaults=True):
    plural: str
    group: str | None = None  # "" is the core group; None is a group that the code does not show
    version: str | None = None
    subresource: str = ""
    stands_in: bool = False  # the kind is chosen at run time, and this is the largest that it may be


class Setting(Struct, frozen=True):
    """Something that a program is given as it starts."""

    kind: Literal["environment", "flag"]
    name: str
    place: Place
    default: str | None = None  # what the code uses when it is not given; None if that cannot be told


class OpenNamespace(Struct, frozen=True):
    """A namespace that is chosen at run time, where an empty one means all of them."""

    settings: tuple[Setting, ...] = ()  # those that it may come from
    # Whether the code itself names all namespaces: when nothing else is given, or when it is asked to.
    names_all: Literal["by default", "on request"] | None = None
    named_at: Place | None = None
    is_mixed: bool = False  # some paths are known to leave it empty and others are not
    bound: Via | None = None  # as for an option
    choices: tuple[Choice, ...] = ()


class Workload(Struct, frozen=True, kw_only=True):
    """A DaemonSet, Deployment or the like, as a manifest ships it."""

    kind: str
    name: str
    place: Place
    replicas: int | None = 1  # None is one on each node
    service_account: str = "default"
    has_token: bool = True  # its pods are given that account's token
    max_unavailable: str = "1"  # a number or a percentage
    max_surge: str = "0"
    period: float | None = None  # of a CronJob: the mean seconds between its runs
    sized_at: tuple[Place, ...] = ()  # where its replicas, its schedule and the pace of its rollouts are written
    namespace: str = ""
    group: str = ""  # the same for those whose pods add up, as opposed to other ways of installing the same thing
    memory_limits: tuple[str, ...] = ()  # of its containers, if each has one
    is_autoscaled: bool = False  # `replicas` is the most that its autoscaler allows
    is_replaced_by_hand: bool = False  # the OnDelete strategy
    is_on_some_nodes: bool = False  # a DaemonSet that selects nodes by more than their platform
    is_optional: bool = False  # its chart's values leave it out
    idle: "Via | None" = None  # why it runs no pod


class Program(Struct, frozen=True, order=True):
    """An executable, or one sub-command of it."""

    name: str
    entry: Place


class Declared(Struct, frozen=True):
    """What the settings say of one program's code."""

    entry: str | None = None  # absolute
    namespaces: Literal["all", "one"] | None = None


class Sender(Struct, frozen=True, kw_only=True):
    """A program that reaches a fact, as one workload runs it."""

    program: Program
    workload: Workload | None = None
    own_node: Place | None = None  # with no workload: where the program selects by the name of its own node
    chain: tuple[Place, ...] = ()  # the calls and registrations that lead from its entry point to the fact


class Library(Struct, frozen=True):
    """What advice may ask of a client library, in that library's spelling. None: it cannot do this."""

    name: str
    language: Language
    any_version: str | None = None  # sends resourceVersion "0" on a list: 'ResourceVersion: "0"'
    paging: str | None = None
    field_selector: str | None = None
    label_selector: str | None = None
    metadata_only: str | None = None
    informer: str | None = None  # keeps a local copy up to date
    live_reader: str | None = None  # reads past the cache, where a plain read would use it
    resume: str | None = None  # starts a watch at a resourceVersion
    bookmarks: str | None = None
    recipes: str = ""  # its folder under recipes/, where that is not its name


class Objects(Struct, frozen=True):
    """The objects that a list or an informer gets."""

    resource: Resource | None
    namespace: str = ""
    field_selector: str = ""
    label_selector: str = ""

    @property
    def is_whole(self) -> bool:
        return not (self.namespace or self.field_selector or self.label_selector)


class Repeat(Struct, frozen=True):
    """One reason why a call runs more than once.

    item: once per element of a collection. timer: for ever, with a pause. forever: an endless loop with no known
    pause. wait: until a condition holds or a short bound runs out. reconcile, event, request: a controller's
    Reconcile or work queue, an informer's or kopf's handler, an HTTP or RPC handler. A paging loop is no repeat.
    """

    kind: RepeatKind
    place: Place  # the loop, timer or handler
    through: tuple[Place, ...] = ()  # the calls that lead from there to the repeated one, outermost first
    period: float | None = None  # seconds
    # item: each round asks for a different part (its own namespace, resource or cluster), so nothing is read twice.
    disjoint: bool = False
    alike: bool = False  # item, for a list or watch: nothing in the call comes from the item
    # The lists whose result a loop goes through, or the watch for whose objects a timer runs.
    listed_at: tuple[Place, ...] = ()
    is_for_each: bool = False  # of those objects, as nothing leaves any out
    over: Objects | None = None  # those objects, once all facts are known
    is_unclocked: bool = False  # item: no timer or handler leads to it by this chain of calls
    unbounded: bool = False  # wait: it sleeps between rounds, and has no deadline or count
    period_at: tuple[Place, ...] = ()  # where the period is written: a constant or a flag first, and its use last
    # item: its rounds, or 0 if the code does not tell. Otherwise the sendings in each round, by loops of known size.
    count: float = 1
    is_exact: bool = False  # timer: `period` is all that it waits, and nothing else holds the call back
    is_throttled: bool = False  # `period` is that of a test of the clock, as in a cache that expires
    set_by: str = ""  # the flag or variable that gives the period
    doubts: int = 0  # the tests between it and the call whose result is not known
    may_compare: bool = False  # one of those may be a test for change
    supposes: str = ""  # as for a fact
    woken_by: Resource | None = None  # reconcile: the kind whose every change starts it


class Waste(Struct, frozen=True):
    """The only thing done with a list's result, where the server could have done it."""

    kind: Literal["nothing", "first", "count", "metadata", "name", "label", "field", "namespace"]
    place: Place
    key: str = ""  # the label, or the field as a selector would name it; the server may not support that field
    excludes: bool = False  # the test rules values out, so nothing shows that a selector would keep few objects


class Mistake(Struct, frozen=True):
    """An option that never reaches the server as written."""

    kind: Literal[
        "integer-version",
        "misspelt-parameter",
        "unsupported-option",
        "raw-limit",
        "paged-cache",
        "version-with-continue",
    ]
    place: Place
    written: str = ""
    meant: str = ""


class Located(Struct, frozen=True, kw_only=True, cache_hash=True, tag=True, tag_field="fact"):
    """What every fact about a client library has."""

    place: Place
    library: Library
    callers: tuple[Place, ...] = ()  # where the callers of its function differ, those that this fact is about
    shaped_by: tuple[Chain, ...] = ()  # the calls on the way here that may pass an option
    senders: tuple[Sender, ...] = ()  # none when no entry point leads here
    timing: Timing = "together"
    when: When = "unknown"
    off_by: Via | None = None  # the setting or constant that keeps it from running
    supposes: str = ""  # what must hold for it to be sent at all, as in "that some caller takes this branch"
    uncached_at: Place | None = None  # a branch that takes its kind out of a manager's cache, if the run takes that
    chains: int = 1  # of calls that lead to it, whether or not they are sure to be taken
    at_start: int = 1  # how often it surely runs as the program starts, where no loop repeats it
    sites: tuple[Any, ...] = ()  # the clients' `Site`s, until the walk has found how each is reached
    # Innermost first. For an informer, a RetryWatcher or a client they are those of building it, so none if it is kept.
    repeats: tuple[Repeat, ...] = ()
    bounds: tuple[Via, ...] = ()  # where a bound of the analysis kept its callers from being followed, and which


class Usage(Struct, frozen=True, kw_only=True):
    """What the code around a request does with its result, or when it fails or ends."""

    waste: Waste | None = None
    feeds_write: bool | None = None  # the result leads to a delete, evict or write; None when it escapes from view
    follows_write: bool = False  # its function has just written what it reads, which a lagging copy may not show
    is_only_shown: bool = False  # everything that the code goes on to do is known to be harmless, such as printing
    reads_only_metadata: bool = False  # of each object of a list
    completes: bool = False  # its result is offered as a shell's completions, of which a sample is enough
    tight_retry: Place | None = None  # the loop that sends it again after a failure with no pause
    reopened: Place | None = None  # watch: the loop that opens it again when it ends
    stale_version: bool = False  # watch: each reopening starts from one list that was made before the loop
    long_lived: bool = False  # watch: meant to stay open, and resumed by the library or by `reopened`
    is_conditional: bool = False  # write: it is only sent for a change, or is an Event about something amiss
    stamp: Place | None = None  # write: the reading of the clock that goes into it each time
    is_deferred: bool = False  # write: its library sends it later, so the code never sees it fail
    least_period: float = 0  # write: the seconds that its library leaves between two for one object
    posted_by: Place | None = None  # the setting that makes an Event of a log line


class Request(Located, frozen=True, kw_only=True):
    """One call to the API: what it sends, and how that is written."""

    verb: Verb
    # informer: a call inside a ListWatch, with the options it sends on its reflector's first list.
    source: Literal["live", "cache", "informer", "unknown"] = "live"
    resource: Resource | None = None
    scope: RequestScope = "unknown"
    namespace: str | None = None  # where it is a constant
    open_namespace: OpenNamespace | None = None
    options: Options = Options()
    encoding: Encoding = "json"
    metadata_only: bool = False
    paged: bool | None = False  # the code or its library follows continue tokens; None when that cannot be told
    default_limit: bool = False  # the limit is the reflector's or the library's, not one the code chose
    via: tuple[Via, ...] = ()
    mistakes: tuple[Mistake, ...] = ()
    # Where a fix may add an option: a Go options literal, or a Python call, that serves no other request.
    options_at: Place | None = None
    is_of_one_group: bool = False  # discovery
    is_only_named: bool = False  # at `place`, and handed to other code that sends it
    usage: Usage = Usage()


class CodeSwitch(Struct, frozen=True):
    place: Place
    enabled: bool | None  # None when its value is known only at run time


class WatchListSetting(Struct, frozen=True):
    """Whether the informers of one program stream their first sync."""

    module: str  # the folder of its Go module or Python project
    enabled: bool | None  # None when the library's version is not known
    library_version: str | None = None  # of client-go ("v0.33.1") or kopf
    decided_at: Via | None = None  # the explicit switch, or else the line that pins the version
    explicit: bool = False
    switch_name: str = "WatchListClient"
    # Until the program is known: the switches in the module's code, and which kinds of switch its version reads.
    switches: tuple[CodeSwitch, ...] = ()
    reads_alpha: tuple[bool, ...] = ()


class Interest(Struct, frozen=True):
    """Which of an informer's objects the program has a use for.

    name, label, field: only those with one value there. some: it treats those of one node apart. all: it lists them.
    owned: it only follows those that it has made. named: it looks them up by names that it is given.
    each: it looks up each one that changes.
    """

    kind: Literal["name", "label", "field", "some", "owned", "named", "each", "all"]
    place: Place
    key: str = ""
    value: str | None = None  # where it is a constant. Empty for a label that only has to be there.
    is_own_node: bool = False  # the value is the name of the node that it runs on


class Uncaching(Struct, frozen=True):
    """How to tell a controller-runtime manager to keep a kind out of its cache."""

    package: str  # of the kind's Go type
    name: str
    is_old: bool  # before v0.15, which moved the option


class Informer(Located, frozen=True, kw_only=True):
    """A list-and-watch cache of one resource, or a factory of them with no known resource."""

    resource: Resource | None = None
    scope: RequestScope = "unknown"
    namespace: str | None = None
    open_namespace: OpenNamespace | None = None
    options: Options = Options()  # of its first classic list
    encoding: Encoding = "json"
    metadata_only: bool = False
    via: tuple[Via, ...] = ()
    watch_list: WatchListSetting | None = None  # None for a library that has no such thing
    hidden: bool = False  # started by the cached read at `place`; nothing in the program watches this kind
    uncaching: Uncaching | None = None  # hidden: if that would keep it from starting
    accessors: tuple[Place, ...] = ()  # all the calls that ask for it, of which `place` is the first
    built_at: Place | None = None  # its factory or manager
    scoped_at: tuple[Place, ...] | None = None  # kopf: the calls that start an operator on some namespaces
    interest: Interest | None = None
    twin: Place | None = None  # an earlier, separate informer on the same objects in the same program
    relist_period: Option = UNSET  # seconds between full lists, for a library whose resync relists


class Override(Located, frozen=True, kw_only=True):
    """A ListWatch or tweak function that undoes what the reflector asked for."""

    kind: Literal["list-options-dropped", "watch-options-dropped", "watch-version-overwritten"]
    resource: Resource | None = None
    scope: RequestScope = "unknown"
    options: Options = Options()
    via: tuple[Via, ...] = ()
    # For a ListWatch that serves a RetryWatcher: where that starts, and whether it only awaits a state.
    starts_from: Option | None = None
    is_a_wait: bool = False


class KubeClient(Located, frozen=True, kw_only=True):
    """The construction of a Kubernetes client that shares nothing with earlier ones."""

    overhead: Literal["discovery", "connections"]


class EtcdClient(Located, frozen=True, kw_only=True):
    """The construction of an etcd client."""

    twin: Place | None = None  # an earlier client from the same config, where neither is kept for watches alone
    own_logger: bool | None = False  # Go only; None when its config cannot be followed
    watch: Place | None = None  # a watch that it carries
    unbounded_read: Place | None = None  # a range read with no limit that it carries


class EtcdRead(Located, frozen=True, kw_only=True):
    """A range read or watch sent straight to etcd."""

    verb: Literal["range", "watch"]
    tight_retry: Place | None = None


class Unresolved(Struct, frozen=True, tag=True, tag_field="fact"):
    """A call that may be an API read, where the client or what it is asked could not be found."""

    place: Place


Fact = Request | Informer | Override | KubeClient | EtcdClient | EtcdRead | Unresolved


def bounds_of(fact: Fact) -> list[Via]:
    """Where bounds of the analysis left a list, watch or informer partly unknown."""
    is_sent = isinstance(fact, Request) and fact.verb in OF_COLLECTIONS and fact.source != "cache"
    if not isinstance(fact, Request | Informer) or not (is_sent or isinstance(fact, Informer)):
        return []
    options = fact.options
    priced = options.resource_version, options.limit, options.field_selector, options.label_selector
    parts: list[Option | OpenNamespace | None] = [*priced, fact.open_namespace]
    return [*(each.bound for each in parts if each and each.bound), *fact.bounds]
