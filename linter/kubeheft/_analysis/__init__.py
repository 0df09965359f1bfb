"""Finds the facts in a set of files."""

from kubeheft._analysis.analyse import analyse
from kubeheft._analysis.cache.location import open_cache
from kubeheft._analysis.cache.store import digest_of_values
from kubeheft._analysis.job import Job, Resident
from kubeheft._analysis.lowerer import parses
from kubeheft._analysis.result import Analysis, Skipped
from kubeheft._analysis.shipping import Shipping
from kubeheft._analysis.stack import allow_deep_recursion

__all__ = [
    "Analysis",
    "Job",
    "Resident",
    "Shipping",
    "Skipped",
    "allow_deep_recursion",
    "analyse",
    "digest_of_values",
    "open_cache",
    "parses",
]
