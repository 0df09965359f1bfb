"""Choose rules by code, prefix or name."""

from collections.abc import Iterable, Sequence

from kubeheft._errors import InputError
from kubeheft._rules import RULES, Rule

DEFAULT_CODES = frozenset(rule.code for rule in RULES if rule.default)
_CODES = {key: rule.code for rule in RULES for key in (rule.code.lower(), rule.name)}


def suggestion(word: str, known: Iterable[str]) -> str:
    """A "did you mean" ending for a message about an unknown word, or nothing if no known word is close."""
    from difflib import get_close_matches

    by_lower = {candidate.lower(): candidate for candidate in known}
    near = get_close_matches(word.lower(), by_lower, n=1)
    return f"; did you mean {by_lower[near[0]]!r}?" if near else ""


def selectors() -> dict[str, str]:
    """Each way to choose rules, in its usual spelling, with a few words on what it stands for."""
    packs = {rule.code[:-2]: f"the {rule.pack} rules" for rule in RULES}
    codes, names = {rule.code: rule.name for rule in RULES}, {rule.name: rule.code for rule in RULES}
    return {"ALL": "all but the opt-in rules", **packs, **codes, **names}


def matching(selector: str) -> frozenset[str]:
    """The codes that a code, prefix or name stands for."""
    if codes := frozenset(rule.code for rule in RULES if rule.code.startswith(_prefix(selector))):
        return codes
    names = [word for rule in RULES for word in (rule.code, rule.name)]
    raise InputError(f"unknown rule {selector!r}{suggestion(selector, names) or '; `kubeheft explain` lists them'}")


def find_rule(selector: str) -> Rule:
    codes = matching(selector)
    if len(codes) > 1:
        raise InputError(f"{selector!r} stands for several rules: {', '.join(sorted(codes))}")
    return next(rule for rule in RULES if rule.code in codes)


def narrow(codes: frozenset[str], select: Sequence[str] | None, ignore: Sequence[str]) -> frozenset[str]:
    """The codes left after one source of settings. `select` starts afresh; the more specific of two selectors wins."""
    chosen = set(codes if select is None else ())
    steps = [(len(_prefix(selector)), False, selector) for selector in select or ()]
    steps += [(len(_prefix(selector)), True, selector) for selector in ignore]
    for _, ignored, selector in sorted(steps):
        if ignored:
            chosen -= matching(selector)
        else:
            chosen |= matching(selector) if selector.lower() in _CODES else matching(selector) & DEFAULT_CODES
    return frozenset(chosen)


def _prefix(selector: str) -> str:
    return "KH" if selector.upper() == "ALL" else _CODES.get(selector.lower(), selector.upper() or "?")
