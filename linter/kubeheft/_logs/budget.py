"""The one limit on how far a log may expand, so that a small file cannot keep a run busy for hours."""

TIMES = 200  # its size as stored; audit logs compress 10 to 50 times
SLACK = 100_000_000  # bytes
RECORD = 500  # bytes for each line, wrapped item or ten fields, as a tiny one takes about as long as a real one
STATED = f"{TIMES} times its size plus {SLACK // 10**6} MB, where each line or item adds {RECORD} bytes"


class Budget:
    """Shared by all the files of a run. It cannot be saved up, so a real log is no cover for what follows it."""

    def __init__(self) -> None:
        self._left = SLACK

    def earn(self, stored: int) -> None:
        self._left = min(self._left + TIMES * stored, SLACK)

    def spend(self, size: int) -> bool:
        """Whether there was enough."""
        self._left -= size
        return self._left >= 0
