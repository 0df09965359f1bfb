"""Reads cron schedules, as CronJobs and the cron libraries of both languages write them."""

import re
from datetime import datetime
from itertools import islice

_SCHEDULES = {"hourly": 3600, "daily": 86_400, "midnight": 86_400, "weekly": 604_800, "monthly": 2_629_800}
_SCHEDULES |= dict.fromkeys(("yearly", "annually"), 31_557_600)
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_RUNS_SAMPLED = 200


def period_of(schedule: str) -> float | None:
    """The mean seconds between two runs, or None for a schedule that cannot be read."""
    if not schedule:
        return None
    if every := re.findall(r"([0-9]{1,9}(?:\.[0-9]+)?)(ms|[smh])", schedule.partition("@every")[2]):
        return sum(float(count) * _UNITS[unit] for count, unit in every) or None
    if schedule.startswith("@"):
        return _SCHEDULES.get(schedule[1:].strip())
    from cronsim import CronSim, CronSimError

    try:
        fields = schedule.replace("?", "*").split()[-5:]  # a time zone may come first
        runs = list(islice(CronSim(" ".join(fields), datetime(2001, 1, 1)), _RUNS_SAMPLED))
    except CronSimError:
        return None
    return (runs[-1] - runs[0]).total_seconds() / (len(runs) - 1) if runs[1:] else None
