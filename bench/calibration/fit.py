"""Fits the cost of each stage, by least squares on the relative error, with no constant below zero."""

from collections.abc import Sequence
from statistics import median

import numpy
from scipy.optimize import nnls  # type: ignore[import-untyped]

from bench.calibration.datasets import FITTED
from bench.calibration.samples import Sample, read_samples, write_json
from kubeheft._server import has_watch_cache
from kubeheft._server.memory import CONSTANTS_FILE, Allocation, Phase, Stages, at_rest
from kubeheft._server.reach import EVEN
from kubeheft._server.resources import Family
from kubeheft._server.work import work_of

# Chosen, not fitted: the report says how many held-out measurements fall inside.
ERROR_RANGE = (0.6, 1.6)
NOISE = 1_000_000  # bytes; a measurement this small says little
Observation = tuple[Sequence[Allocation], int]

_SHALLOW_COPY = ("object", "struct_bytes", "containers")
_DEEP_COPY = (*_SHALLOW_COPY, "managed_fields_bytes", "lists", "values")
_TREE = ("object", "managed_fields_bytes", "maps", "lists", "values")


def fit() -> None:
    idle = round(median(sample.idle_bytes for sample in read_samples() if sample.dataset in FITTED))
    write_json(CONSTANTS_FILE, {"error": ERROR_RANGE, "idle_heap_bytes": idle, "stages": fitted_stages()}, depth=3)


def fitted_stages() -> Stages:
    fitted = (sample for sample in read_samples() if sample.dataset in FITTED and sample.clients == 1)
    return _solve([each for sample in fitted for each in _observations(sample)])


def _possible_terms(family: Family, stage: Phase) -> tuple[str, ...]:
    """What a stage may depend on, going by the server's code. The terms rise together, so the data cannot choose."""
    size = "json_bytes" if stage.startswith("json") else "stored_bytes"
    if stage == "watch_backlog":
        return ("object",)
    if stage == "in_flight":
        return size, "binary_bytes"
    if stage.endswith("body"):
        return (size,)
    if stage.endswith("items") or stage == "to_metadata":
        return _TREE if family == "custom" else _SHALLOW_COPY
    if family == "custom":
        return (*_TREE, size)
    if stage.startswith("watch") or stage == "cached":
        return (*_DEEP_COPY, size, "binary_bytes")
    is_deep = stage.startswith("read") or stage in ("decoded", "json_pretty")
    return (*(_DEEP_COPY if is_deep else _SHALLOW_COPY), size)


def _observations(sample: Sample) -> list[Observation]:
    work = work_of(sample.query, sample.model_server, sample.cluster, EVEN)
    cached = at_rest(sample.query.resource, sample.cluster.collection(sample.query.resource))
    found: list[Observation] = [(work.allocated, sample.allocated_bytes)]
    if has_watch_cache(sample.query.resource):
        found.append(([cached], sample.resting_bytes - sample.idle_bytes))
    if sample.held_bytes:
        found.append((work.held, sample.held_bytes))
    return found


def _solve(observed: list[Observation]) -> Stages:
    passed = sorted({(load.family, load.stage) for loads, _ in observed for load in loads})
    unknown = [(family, stage, term) for family, stage in passed for term in _possible_terms(family, stage)]
    columns = {key: column for column, key in enumerate(unknown)}
    terms = numpy.zeros((len(observed), len(unknown)))
    for row, (loads, _) in enumerate(observed):
        for load in loads:
            for term in _possible_terms(load.family, load.stage):
                terms[row, columns[load.family, load.stage, term]] += load.objects * load.terms[term]
    measured = numpy.array([float(measured) for _, measured in observed])
    weights = 1 / (measured + NOISE)
    matrix = terms * weights[:, None]
    scale = numpy.linalg.norm(matrix, axis=0).clip(min=1e-9)
    solution, _ = nnls(matrix / scale, measured * weights, maxiter=10_000)
    solved: Stages = {}
    for (family, stage, term), value in zip(unknown, solution / scale, strict=True):
        solved.setdefault(family, {}).setdefault(stage, {}).update({term: float(f"{value:.3g}")} if value else {})
    return solved
