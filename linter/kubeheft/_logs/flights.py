"""When each list was in flight. There are as many as the log is long, in no order, so they are kept on disk."""

import sqlite3
from collections.abc import Iterator, Sequence
from pathlib import Path

Flight = tuple[float, float | None, int, int]  # start, end if it has one, and the numbers of its group and sender


class Flights:
    """One file of them. Each process has its own."""

    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path)
        self._database.execute("PRAGMA synchronous = OFF")
        self._database.execute("CREATE TABLE IF NOT EXISTS flights (start, end, own_group, sender)")

    def add(self, flights: list[Flight]) -> None:
        self._database.executemany("INSERT INTO flights VALUES (?, ?, ?, ?)", flights)

    def in_order(self, others: Sequence[Path]) -> Iterator[Flight]:
        """Its flights and those of the other files, by their start."""
        for number, path in enumerate(others):
            self._database.execute(f"ATTACH ? AS other_{number}", [str(path)])
        tables = ["main", *(f"other_{number}" for number in range(len(others)))]
        return self._database.execute(
            " UNION ALL ".join(f"SELECT * FROM {each}.flights" for each in tables) + " ORDER BY 1"
        )

    def close(self) -> None:
        self._database.commit()
        self._database.close()
