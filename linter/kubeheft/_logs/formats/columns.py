"""What the columns of a table mean, by the names that log engines and people give them."""

import re
from functools import lru_cache

# Patterns for a name in lower case, with letters only. Where several columns have one meaning, the first pattern wins.
_NAMES = {
    "uri": ("requesturi", "(request|http)?ur[il]"),
    "path": ("(request|url|http)?path|endpoint",),  # in place of a URI, perhaps without its query
    "name": ("resourcename",),  # GKE's, in place of a URI
    "query": ("(url|uri)?query(string)?",),
    "user": ("(user)?username|principalemail", "user", "principal|serviceaccount|caller"),
    "agent": ("(callersupplied|http)?useragent|agent",),
    "verb": ("(request|api|http)?verb", "(request|http)?method(name)?"),
    "count": (
        "n|(total|sum|num|number|of|api|list|doc|event|req|request|call|hit)*(count|cnt|total|requests|calls|hits)",
    ),
    "senders": ("senders",),
    "id": ("auditid|operationid", "insertid"),
    "stage": ("stage",),
    "first": ("operationfirst",),
    "last": ("operationlast",),
    "addresses": ("sourceips?|callerip",),
    "status": ("(response|http)*(status)?code", "(response|http)*status|resp"),
    "received": ("requestreceivedtime(utc|stamp)?", "timestamp|time"),
    "staged": ("stagereceivedtime(utc)?|stagetimestamp",),
    "annotations": ("annotations",),
    "queued": (".*apfqueuewait",),
}
_MEANINGS = [(n, key) for key, patterns in _NAMES.items() for n in range(len(patterns))]
_ANY = re.compile("|".join(f"(?P<at{at}>{_NAMES[key][n]})" for at, (n, key) in enumerate(_MEANINGS)))
_PREFIX = re.compile("^(protopayload(auditlog)?|jsonpayload)?(authenticationinfo|requestmetadata)?")


@lru_cache(maxsize=1000)
def meaning_of(column: str) -> tuple[int, str] | None:
    """With how far down its patterns the name stands."""
    name = _PREFIX.sub("", re.sub("[^a-z]", "", column[:100].lower()))
    found = _ANY.fullmatch(name)
    return _MEANINGS[int(found.lastgroup[2:])] if found and found.lastgroup else None


def holds_uri(column: str) -> bool:
    return (meaning_of(column) or (0, ""))[1] in ("uri", "path", "name")
