"""The text of a first kubeheft.toml. What was inferred stands in comments, so that it is inferred again on each run."""

import os
from collections.abc import Iterator

import tomli_w

from kubeheft._facts import Program, Workload
from kubeheft._report.terminal import Terminal, printable
from kubeheft._report.words import counted
from kubeheft._run.init.files import BASELINE_NAME
from kubeheft._run.init.overview import Overview
from kubeheft._server import PRESETS, describe_versions

_PAGE = Terminal(width=118)
_MOST_OTHER_WORKLOADS = 10


def first_settings(found: Overview, with_baseline: bool) -> str:
    paragraphs = [
        _prose(
            "Settings for kubeheft. To use one, remove the # before it. The comments say what `kubeheft init` found. "
            "Every run reads the repository afresh, so set only what it does not show."
        ),
        _versions(found),
        _libraries(found),
        _cluster(found),
        [
            *_prose("The lowest severity that fails a check, rules to leave out, and files not to check."),
            *_example({"fail-on": found.settings.fail_on, "ignore": [], "exclude": []}),
        ],
        _baseline(with_baseline),
        _prose(
            'The programs that send requests. A table\'s `replicas`, a number or "per-node", wins over the manifests.'
            if found.programs
            else "No program that sends requests was found. A [programs.NAME] table with an `entry` declares one."
        ),
        *(_program(found, program, workloads) for program, workloads in found.programs.items() if workloads),
        _programs_without_workload(found),
        _other_workloads(found),
    ]
    return "\n\n".join(filter(None, map("\n".join, paragraphs))) + "\n"


def _versions(found: Overview) -> Iterator[str]:
    versions = found.settings.target.versions
    yield from _prose(f"The Kubernetes releases that you run. Until you say, {describe_versions(versions)} is assumed.")
    for chart in found.charts:
        yield _item(f"{_path(found, chart.path)} has kubeVersion {chart.constraint}")
    yield from _example({"kube-version": f">={versions[0]},<={versions[-1]}"})


def _libraries(found: Overview) -> Iterator[str]:
    yield from _prose("The client libraries, which need no setting:") if found.libraries else ()
    for pin in found.libraries:
        yield _item(f"{pin.library} {pin.version or 'of any version'}, in {_path(found, pin.path)}")


def _cluster(found: Overview) -> Iterator[str]:
    presets = ", ".join(f"{name} ({nodes:,} nodes)" for name, (nodes, _) in PRESETS.items())
    yield from _prose(f"The size of your cluster: {presets}, or a cluster profile.")
    yield from _example({"cluster": found.settings.target.cluster.name})
    yield ""
    yield from _prose("The memory of one apiserver. With it, a rollout that needs more is a finding.")
    yield from _example({"apiserver-memory": "32Gi"})


def _baseline(is_written: bool) -> list[str]:
    about = _prose(
        f"Known findings, which a check hides. `kubeheft check --write-baseline {BASELINE_NAME}` records them."
    )
    setting: dict[str, object] = {"baseline": BASELINE_NAME}
    return [*about, *(tomli_w.dumps(setting).splitlines() if is_written else _example(setting))]


def _program(found: Overview, program: Program, workloads: list[Workload]) -> Iterator[str]:
    yield _comment(f"Program {program.name} starts in {_path(found, program.entry.path)}, and is run by:")
    yield from (_workload(found, workload) for workload in workloads)
    counts = [workload.replicas for workload in workloads]
    yield from _table(program, "per-node" if None in counts else max(filter(None, counts), default=1))


def _programs_without_workload(found: Overview) -> Iterator[str]:
    if programs := [program for program, workloads in found.programs.items() if not workloads]:
        yield from _prose("No manifest is seen to run these programs. Give a table to each that has many replicas:")
        yield from (_item(f"{program.name}, in {_path(found, program.entry.path)}") for program in programs)
        yield from _table(programs[0], 1)


def _table(program: Program, replicas: int | str) -> list[str]:
    is_spelt_alike = printable(program.name) == program.name  # or else the table would be for another name
    return _example({"programs": {program.name: {"replicas": replicas}}}) if is_spelt_alike else []


def _other_workloads(found: Overview) -> Iterator[str]:
    others = found.other_workloads
    yield from _prose("These workloads are not seen to run any program of this project:") if others else ()
    yield from (_workload(found, workload) for workload in others[:_MOST_OTHER_WORKLOADS])
    if len(others) > _MOST_OTHER_WORKLOADS:
        yield _item(f"and {len(others) - _MOST_OTHER_WORKLOADS:,} more")


def _workload(found: Overview, workload: Workload) -> str:
    size = "on every node" if workload.replicas is None else f"with {counted(workload.replicas, 'replica')}"
    return _item(f"{workload.kind} {workload.name}, {size}, in {_path(found, workload.place.path)}")


def _path(found: Overview, path: str) -> str:
    return os.path.relpath(path, found.folder).replace(os.sep, "/")


def _prose(text: str) -> list[str]:
    return list(map(_comment, _PAGE.wrap(text)))


def _item(text: str) -> str:
    return _comment(f"  - {text}")


def _example(settings: dict[str, object]) -> list[str]:
    return list(map(_comment, tomli_w.dumps(settings).splitlines()))


def _comment(text: str) -> str:
    """One line, whatever a name from the repository holds."""
    return f"# {printable(text)}"
