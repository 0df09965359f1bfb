"""Field and label selectors, read as kube-apiserver reads them. Any part may be a HOLE."""

import re
from functools import cache
from typing import Literal

from msgspec import Struct

from kubeheft._holes import HOLE


class SelectorError(ValueError):
    """The server would refuse the selector."""


class Term(Struct, frozen=True):
    key: str  # HOLE when the whole term is only known at run time
    test: Literal["in", "not-in", "exists", "absent"] = "in"
    values: tuple[str, ...] = (HOLE,)


@cache
def parse_fields(selector: str) -> tuple[Term, ...]:
    return tuple(_field_term(term) for term in re.findall(r"(?:\\.?|[^,\\])+", selector, re.DOTALL))


def _field_term(term: str) -> Term:
    found = re.fullmatch(r"(.*?)(!=|==|=)(.*)", term, re.DOTALL)
    if HOLE in (found[1] if found else term):
        return Term(HOLE)
    if not found:
        raise SelectorError(f"field selectors take only =, == and !=, so {term!r} is not understood")
    if HOLE not in found[3] and not re.fullmatch(r"(?:\\[\\,=]|[^\\=])*", found[3]):
        raise SelectorError(f"{found[3]!r} in the field selector has a bad escape or a bare '='")
    return Term(found[1], "not-in" if found[2] == "!=" else "in", (found[3],))


_STAND_IN = "0"  # a valid key, value and number
_SPACE = " \t\r\n"
_WORD = rf"[^{_SPACE}=!(),<>]+"
_GAP = f"[{_SPACE}]*"
_LABEL_TERM = (
    rf"(?P<absent>!{_GAP})?(?P<key>{_WORD})"
    rf"(?:{_GAP}(?P<sign>!=|==|=|<|>){_GAP}(?P<value>{_WORD})?"
    rf"|[{_SPACE}]+(?P<word>in|notin){_GAP}\((?P<values>[^()]*)\))?"
)
_NAME = r"[A-Za-z0-9](?:[\w.-]{0,61}[A-Za-z0-9])?"
_DNS_LABEL = r"[a-z0-9](?:[a-z0-9-]*[a-z0-9])?"


@cache
def parse_labels(selector: str) -> tuple[Term, ...]:
    if not selector.strip(_SPACE):
        return ()
    terms = []
    for term in (each.strip(_SPACE) for each in _split_outside_brackets(selector)):
        try:
            terms.append(Term(HOLE) if term == HOLE else _with_holes(term))
        except SelectorError:
            if HOLE not in selector:
                raise
            terms.append(Term(HOLE))
    return tuple(terms)


def _split_outside_brackets(selector: str) -> list[str]:
    terms, start, inside = [], 0, False
    for at, character in enumerate(selector):
        if character in "()":
            inside = character == "("
        elif character == "," and not inside:
            terms.append(selector[start:at])
            start = at + 1
    return [*terms, selector[start:]]


def _with_holes(term: str) -> Term:
    read = _label_term(term.replace(HOLE, _STAND_IN))
    values = (HOLE if value == _STAND_IN and HOLE in term else value for value in read.values)
    return Term(read.key, read.test, tuple(values))


def _label_term(term: str) -> Term:
    found = re.fullmatch(_LABEL_TERM, term)
    if not found or (found["absent"] and (found["sign"] or found["word"])):
        raise SelectorError(f"{term!r} in the label selector is not understood")
    key = found["key"]
    if not _is_label_key(key):
        raise SelectorError(f"{key!r} is not a valid label key")
    if not found["sign"] and not found["word"]:
        return Term(key, "absent" if found["absent"] else "exists", ())
    values = tuple(value.strip(_SPACE) for value in (found["value"] or found["values"] or "").split(","))
    for value in values:
        if value and not re.fullmatch(_NAME, value, re.ASCII):
            raise SelectorError(f"{value!r} is not a valid label value")
    if found["sign"] in ("<", ">"):
        if not values[0].isdigit() or int(values[0]) >= 2**63:
            raise SelectorError(f"{term!r} in the label selector compares with something that is not an integer")
        return Term(key, "exists", ())
    return Term(key, "not-in" if found["sign"] == "!=" or found["word"] == "notin" else "in", values)


def _is_label_key(key: str) -> bool:
    prefix, slash, name = key.rpartition("/")
    if slash and (len(prefix) > 253 or not all(re.fullmatch(_DNS_LABEL, part) for part in prefix.split("."))):
        return False
    return bool(re.fullmatch(_NAME, name, re.ASCII))
