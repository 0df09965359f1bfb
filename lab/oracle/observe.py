"""Turns the requests that a run recorded into what each line does."""

from collections.abc import Callable

from msgspec import Struct

from lab.oracle.project import Project

Sent = dict[int, list[float]]  # for each line, the seconds after the start at which it sent
Run = Callable[[frozenset[int]], Sent]  # runs a program in which these lines fail at first


class Observed(Struct, frozen=True):
    when: str  # start, timer, error or off
    per_minute: float | None = None
    retried: bool = False  # sent at the start, and more often when requests fail


def observe(project: Project, run: Run) -> dict[int, Observed]:
    healthy = run(frozenset())
    if strays := healthy.keys() - project.lines.keys():
        raise RuntimeError(f"lines {sorted(strays)} sent requests, and are not known to hold any")
    seen = {line: _steady(healthy.get(line, []), project.seconds) for line in project.lines}
    if project.may_fail and any(each.when != "timer" for each in seen.values()):
        for line, times in run(project.may_fail).items():
            if seen[line].when == "off":
                seen[line] = Observed("error")
            elif seen[line].when == "start":
                seen[line] = Observed("start", retried=len(times) > len(healthy[line]))
    return seen


def _steady(times: list[float], seconds: int) -> Observed:
    """The first third of a run is its start. A line is repeated if it sends in both of the others."""
    middle = sum(seconds / 3 < time <= seconds * 2 / 3 for time in times)
    last = sum(seconds * 2 / 3 < time <= seconds for time in times)
    if middle and last:
        return Observed("timer", 60 * (middle + last) / (seconds * 2 / 3))
    if middle or last:
        raise RuntimeError(f"{seconds} seconds are too few to tell whether a request repeats")
    return Observed("start" if times else "off")
