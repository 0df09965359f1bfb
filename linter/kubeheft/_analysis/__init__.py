"""From files to facts."""

from kubeheft._analysis.analyse import analyse
from kubeheft._analysis.batches import allow_deep_recursion
from kubeheft._analysis.result import Analysis, Skipped

__all__ = ["Analysis", "Skipped", "allow_deep_recursion", "analyse"]
