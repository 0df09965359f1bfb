"""Makes one request of the two or three events that an audit log has for it."""

from itertools import islice

from kubeheft._logs.events import COMPLETE, RECEIVED, STARTED, Event

_MOST_WAITING, _MOST_DONE, _MOST_OPEN = 50_000, 15_000, 250_000


class _Recent:
    """A set that forgets its older half when it is full."""

    def __init__(self, half: int) -> None:
        self._half = half
        self.newer: set[int] = set()
        self.older: set[int] = set()

    def age(self) -> None:
        if len(self.newer) > self._half:
            self.older, self.newer = self.newer, set()


class Stages:
    """Stages may come in any order, or twice, and a policy or a crash may leave any of them out."""

    def __init__(self) -> None:
        self._waiting: dict[int, Event] = {}  # received, with no answer yet
        self._open = _Recent(_MOST_OPEN)  # watches that were counted as they started
        self._done = _Recent(_MOST_DONE)
        self.repeated = 0  # answers that were logged before, as where two exports overlap

    def requests(self, events: list[Event]) -> list[Event]:
        """One event for each request that these answer, with the oldest of those that seem never to be answered."""
        waiting, done, done_before = self._waiting, self._done.newer, self._done.older
        opened, opened_before = self._open.newer, self._open.older
        answered = []
        for event in events:
            # A client may choose its own id, and send it again.
            key = hash((event.id, None if event.is_half else event.received, event.uri, event.addresses))
            if not event.id:
                answered.append(event)
            elif key in done or key in done_before:
                self.repeated += event.stage == COMPLETE
            elif key in opened or key in opened_before:
                if event.stage not in (RECEIVED, STARTED):
                    opened.discard(key)
                    opened_before.discard(key)
                    done.add(key)
            elif event.stage == RECEIVED:
                waiting[key] = event
            else:
                waiting.pop(key, None)
                (opened if event.stage == STARTED else done).add(key)
                answered.append(event)
        if len(waiting) > _MOST_WAITING:
            given_up = list(islice(waiting, _MOST_WAITING // 2))
            opened.update(given_up)
            answered += map(waiting.pop, given_up)
        self._open.age()
        self._done.age()
        return answered

    def unanswered(self) -> list[Event]:
        """Those in flight where the log ends: in an outage, often the ones that caused it."""
        return list(self._waiting.values())
