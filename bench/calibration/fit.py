"""Fits the cost of each stage, by least squares on the relative error, with no constant below zero."""

import json
from collections.abc import Sequence
from pathlib import Path
from statistics import median

import numpy
from scipy.optimize import nnls  # type: ignore[import-untyped]

from bench.calibration.datasets import FITTED
from bench.calibration.samples import Sample, read_samples
from kubeheft._server.cluster import Shape
from kubeheft._server.memory import CONSTANTS_FILE, Allocation, Phase, at_rest
from kubeheft._server.reach import EVEN
from kubeheft._server.work import work_of

# Chosen, not fitted: the report says how many held-out measurements fall inside.
ERROR_RANGE = (0.6, 1.6)
NOISE = 1_000_000  # bytes; a measurement this small says little
Observation = tuple[Sequence[Allocation], int]
Stages = dict[Shape, dict[Phase, list[float]]]


def fit() -> None:
    idle = round(median(sample.idle_bytes for sample in read_samples()))
    text = json.dumps({"error": ERROR_RANGE, "idle_heap_bytes": idle, "stages": fitted_stages()}, indent=1)
    Path(CONSTANTS_FILE).write_text(text.replace("\n    ", " ").replace("\n   ]", " ]") + "\n")


def fitted_stages() -> Stages:
    whole: list[Observation] = []
    metadata: list[Observation] = []
    for sample in read_samples():
        if sample.dataset in FITTED and sample.clients == 1:
            (metadata if sample.metadata_only else whole).extend(_observations(sample))
    # The size of metadata is a guess, so it gets a stage of its own and no say in the others.
    return _solve(metadata, _solve(whole, {}))


def _possible_terms(shape: Shape, stage: Phase) -> list[bool]:
    """Stored and JSON sizes rise together, so the data alone cannot always say which one a stage depends on."""
    if stage == "watch_backlog" or (stage.endswith("items") and shape != "custom"):
        return [True, shape == "typed", False, False]  # pointers and shallow copies
    writes_json = stage.startswith("json")
    # A built-in kind with more JSON for each stored byte has more fields to decode and copy.
    structure = shape == "typed" and not stage.startswith("protobuf")
    return [stage != "in_flight", shape == "typed", not writes_json, writes_json or structure]


def _observations(sample: Sample) -> list[Observation]:
    work = work_of(sample.query, sample.model_server, sample.cluster, EVEN)
    cached = at_rest(sample.query.resource, sample.cluster.collection(sample.query.resource))
    found: list[Observation] = [(work.allocated, sample.allocated_bytes)]
    found.append(([cached], sample.resting_bytes - sample.idle_bytes))
    if sample.held_bytes and not sample.metadata_only:
        found.append((work.held, sample.held_bytes))
    return found


def _solve(observed: list[Observation], known: Stages) -> Stages:
    """Add to `known` the constants of every other stage that the observations pass through."""
    passed = {(load.shape, load.stage) for loads, _ in observed for load in loads}
    unknown = sorted((shape, stage) for shape, stage in passed if stage not in known.get(shape, ()))
    terms = numpy.zeros((len(observed), len(unknown), 4))
    rest = numpy.array([float(measured) for _, measured in observed])
    weights = 1 / (rest + NOISE)
    for row, (loads, _) in enumerate(observed):
        for load in loads:
            if (load.shape, load.stage) in unknown:
                terms[row, unknown.index((load.shape, load.stage))] += load.terms
            else:
                rest[row] -= numpy.dot(known[load.shape][load.stage], load.terms)
    terms *= [_possible_terms(*key) for key in unknown]
    matrix = terms.reshape(len(observed), -1) * weights[:, None]
    scale = numpy.linalg.norm(matrix, axis=0).clip(min=1e-9)
    solution, _ = nnls(matrix / scale, rest * weights, maxiter=10_000)
    solved = {shape: dict(stages) for shape, stages in known.items()}
    for (shape, stage), row in zip(unknown, (solution / scale).reshape(-1, 4), strict=True):
        solved.setdefault(shape, {})[stage] = [float(f"{value:.3g}") for value in row]
    return solved
