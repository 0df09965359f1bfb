"""What a rule reports, as plain data."""

from typing import TYPE_CHECKING, Literal, get_args

from msgspec import Struct

from kubeheft._facts import Place, Sender, Via

if TYPE_CHECKING:
    from kubeheft._server import Cost

Severity = Literal["note", "warning", "error"]
SEVERITIES: tuple[Severity, ...] = get_args(Severity)  # mildest first


def rank(severity: Severity) -> int:
    return SEVERITIES.index(severity)


class Fix(Struct, frozen=True):
    """A change to the resourceVersion that a call sends. `kubeheft._fix` turns it into edits.

    quote-version and drop-version name the literal; add-version names the Go options literal or the Python call.
    """

    action: Literal["quote-version", "drop-version", "add-version"]
    place: Place
    title: str
    safe: bool = False  # keeps the intended meaning, so plain --fix applies it
    if_unsafe: "Fix | None" = None  # made instead under --unsafe-fixes, where a second run would go on to make it


class Finding(Struct, frozen=True, kw_only=True):
    code: str
    name: str
    severity: Severity
    place: Place
    message: str
    advice: str = ""
    recipe: str | None = None  # the id of the code to paste for its first cure
    cost: "Cost | None" = None
    via: tuple[Via, ...] = ()
    versions: tuple[str, ...] = ()  # the target versions on which it holds, such as ("1.24", "1.25")
    fix: Fix | None = None
    older_code: str | None = None  # the call's code on unsupported releases; comments and baselines go by it too
    about: Place | None = None  # the call, where the finding stands elsewhere; comments and baselines go by it too
    module: str | None = None  # the folder by which a once-per-program finding is known
    senders: tuple[Sender, ...] = ()
    replicas: int = 1  # that its weight is multiplied by
    per_node: bool | None = None

    @property
    def places(self) -> tuple[Place, ...]:
        """Where a comment may suppress it."""
        return (self.place, self.about) if self.about else (self.place,)
