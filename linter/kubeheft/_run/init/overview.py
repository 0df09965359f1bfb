"""What a folder with no settings holds."""

from pathlib import Path

from msgspec import Struct

from kubeheft._errors import InputError
from kubeheft._facts import Program, Workload
from kubeheft._project.workspace import Workspace
from kubeheft._run.check import check
from kubeheft._run.init.libraries import Pin, pinned_libraries
from kubeheft._run.inventory import take_inventory
from kubeheft._run.programs import price_programs
from kubeheft._run.survey import Progress, Survey
from kubeheft._settings.chart_versions import Chart, limiting_charts
from kubeheft._settings.resolver import Flags, Resolver, Settings


class Overview(Struct, frozen=True):
    folder: Path
    survey: Survey
    settings: Settings  # the defaults, and what is inferred
    charts: list[Chart]
    libraries: list[Pin]
    programs: dict[Program, list[Workload]]  # those that send requests
    other_workloads: list[Workload]  # which run none of the project's programs
    findings: int  # in the files that settings here would apply to


def look_over(workspace: Workspace, path: Path, flags: Flags, progress: Progress | None) -> Overview:
    """Raises InputError if the folder has settings already, its own or from above."""
    folder, resolver = workspace.locate(path), Resolver(workspace, flags)
    if not folder.is_dir():
        raise InputError(f"{path}: {'not a folder' if folder.exists() else 'no such folder'}")
    if configs := resolver.sources_of(str(folder), is_folder=True)[0]:
        raise InputError(f"{configs[-1].path}: these settings already apply there, so nothing was written")
    inventory = take_inventory(workspace, [folder], flags, progress=progress)
    programs: dict[Program, list[Workload]] = {}
    for row in price_programs(inventory):
        if row.program:
            programs.setdefault(row.program, []).extend(row.workloads)
    findings = check(workspace, [folder], flags, progress=progress, use_baseline=False).findings
    run, root = inventory.survey, workspace.root_of(folder)
    untied = {(each.kind, each.name): each for each in reversed(run.shipping.outline(root).untied)}
    return Overview(
        folder,
        run,
        resolver.for_file(str(folder), is_folder=True),
        limiting_charts(workspace, root),
        pinned_libraries(run),
        dict(sorted(programs.items())),
        [each for _, each in sorted(untied.items()) if Path(each.place.path).is_relative_to(folder)],
        sum(not resolver.sources_of(finding.place.path)[0] for finding in findings),
    )
