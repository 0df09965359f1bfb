"""Holds kubeheft to a range of seeded programs."""

import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from msgspec import Struct

from lab.oracle import compare, run_go, run_python
from lab.oracle.compare import Entry
from lab.oracle.generate import generate
from lab.oracle.observe import Observed
from lab.oracle.render import render

RUNNERS = {"python": run_python.observe_all, "go": run_go.observe_all}
VERDICTS = ("right", "unknown", "wrong")
MOST_UNKNOWN = 0.1


class Line(Struct, frozen=True):
    seed: int
    place: str
    features: frozenset[str]
    observed: Observed
    entries: list[Entry]
    verdict: str

    def __str__(self) -> str:
        predicted = " + ".join(_say(each.get("when", "unknown"), each.get("per_minute")) for each in self.entries)
        observed = _say(self.observed.when, self.observed.per_minute)
        return f"{self.verdict}: seed {self.seed} {self.place}: observed {observed}, predicted {predicted or 'nothing'}"


class Trial(Struct, frozen=True):
    lines: list[Line]

    @property
    def passed(self) -> bool:
        counts = Counter(line.verdict for line in self.lines)
        return not counts["wrong"] and counts["unknown"] <= MOST_UNKNOWN * len(self.lines)

    def __str__(self) -> str:
        features = sorted({feature for line in self.lines for feature in line.features})
        groups = {feature: [line for line in self.lines if feature in line.features] for feature in features}
        for when in ("timer", "start", "error", "off"):
            groups[f"observed {when}"] = [line for line in self.lines if line.observed.when == when]
        rows = [str(line) for verdict in VERDICTS[1:] for line in self.lines if line.verdict == verdict]
        rows += ["", "".join(f"{verdict:>8}" for verdict in VERDICTS)]
        for name, lines in (groups | {"all lines": self.lines}).items():
            counts = Counter(line.verdict for line in lines)
            rows.append("".join(f"{counts[verdict]:>8}" for verdict in VERDICTS) + f"  {name}")
        return "\n".join(rows)


def hold(
    language: str,
    programs: int,
    seed: int = 0,
    keep: Path | None = None,
    predict: Callable[[Path], Sequence[Entry]] = compare.predict,
) -> Trial:
    """Tries the programs of `seed` and the seeds after it. Those not wholly right are written under `keep`."""
    seeds = range(seed, seed + programs)
    projects = [render(generate(each), language) for each in seeds]
    observations: Iterator[dict[int, Observed]] = RUNNERS[language](projects)
    lines = []
    for each, project in zip(seeds, projects, strict=True):
        try:
            seen = next(observations)
            with tempfile.TemporaryDirectory() as folder:
                project.write(Path(folder))
                predicted = predict(Path(folder))
        except Exception as error:
            error.add_note(f"at seed {each} in {language}")
            raise
        # A request that is predicted on a line that holds none is judged too.
        for number in sorted(seen.keys() | {entry["line"] for entry in predicted}):
            entries = [entry for entry in predicted if (entry["path"], entry["line"]) == (project.entry, number)]
            observed, features = seen.get(number, Observed("off")), project.lines.get(number, frozenset())
            verdict = compare.judge(observed, entries)
            lines.append(Line(each, f"{project.entry}:{number}", features, observed, entries, verdict))
            if keep and verdict != "right":
                project.write(keep / f"{language}-{each}")
    return Trial(lines)


def _say(when: str, per_minute: float | None) -> str:
    return when if per_minute is None else f"{when} {per_minute:.3g}/min"
