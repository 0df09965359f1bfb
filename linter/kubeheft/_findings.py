"""What a rule reports, as plain data."""

from typing import TYPE_CHECKING, Literal, get_args

from msgspec import Struct

from kubeheft._facts import Chain, Located, Place, Sender, Uncaching, Via

if TYPE_CHECKING:
    from kubeheft._server import Cost

Severity = Literal["note", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)  # mildest first


def rank(severity: Severity) -> int:
    return SEVERITIES.index(severity)


class Fix(Struct, frozen=True):
    """A change to the code. `kubeheft._fix` turns it into edits.

    quote-version and drop-version name the literal; add-version names the Go options literal or the Python call.
    page names the call that lists, and uncache the call that builds the manager.
    """

    action: Literal["quote-version", "drop-version", "add-version", "page", "uncache"]
    place: Place
    title: str
    safe: bool = False  # keeps the intended meaning, so plain --fix applies it
    if_unsafe: "Fix | None" = None  # made instead under --unsafe-fixes, where a second run would go on to make it
    otherwise: "Fix | None" = None  # offered instead where the code has no shape for this one
    kind: Uncaching | None = None  # of uncache

    @property
    def reshapes(self) -> bool:
        """Whether it changes more than one option, and so depends on the code around its place."""
        return self.action in ("page", "uncache")


class Finding(Struct, frozen=True, kw_only=True):
    code: str
    name: str
    severity: Severity
    place: Place
    message: str
    advice: str = ""
    recipe: str | None = None  # the id of the code to paste for its first suggestion
    cost: "Cost | None" = None
    via: tuple[Via, ...] = ()
    versions: tuple[str, ...] = ()  # the target versions on which it holds, such as ("1.24", "1.25")
    fix: Fix | None = None
    older_code: str | None = None  # the call's code on unsupported releases, which a stored baseline may hold
    about: Place | None = None  # the call, where the finding stands elsewhere; comments and baselines go by it too
    module: str | None = None  # the folder by which a once-per-program finding is known
    senders: tuple[Sender, ...] = ()
    replicas: int = 1  # that its weight is multiplied by
    weight: float = 0  # in bytes, at the low end of its range
    assumes: tuple[str, ...] = ()  # the factors of that weight which no code, manifest or profile gave
    per_node: bool | None = None
    facts: tuple[Located, ...] = ()  # what it is about: one for each caller or program that is as much at fault
    callers: tuple[Chain, ...] = ()  # each of which brings it about by itself
    causes: tuple[Place, ...] = ()  # the other places that make it what it is, likeliest first

    def __hash__(self) -> int:
        return hash((self.place, self.code))

    @property
    def home(self) -> Place:
        return self.about or self.place

    @property
    def places(self) -> tuple[Place, ...]:
        """Where a comment may suppress it. In its own file that is only at the call."""
        return self.place, self.home, *(place for place in self.causes if place.path != self.home.path)
