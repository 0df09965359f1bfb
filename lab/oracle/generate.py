"""Draws a random program from a seed."""

import random
from collections.abc import Sequence

from lab.oracle.model import ENDLESS, REQUESTS, Program, Setting, Step, duration, walk

PERIODS = (1, 2, 5, 10, 15, 30, 60, 120, 300)
LIFETIMES = (3, 20, 45, 90, 600, 1800, 3600)
PAUSES = (1, 2, 3, 10, 30)
# Many of these suggest a pause, a retry or an exit. None of them means one.
VERBS = "sync check scan load push wait retry poll watch sleep skip finish resume handle report start".split()  # noqa: SIM905
NOUNS = "state batch page token backoff timer cache error round queue done ready debug once limit item".split()  # noqa: SIM905


def generate(seed: int) -> Program:
    draw = _Draw(random.Random(seed))
    while True:
        program = Program(seed, draw.main())
        if _is_quick(program):
            return program


def _is_quick(program: Program) -> bool:
    """A fast loop beside a very slow one would take too many turns to measure."""
    steps = list(walk(program.body))
    periods = [each.value for step in steps if step.kind in ENDLESS | {"twice"} for each in step.settings]
    alone = sum(step.kind in REQUESTS | {"thread", "twice"} for step in steps) == 1
    return duration(program) / min(periods, default=1) <= (60_000 if alone else 3_000)


class _Draw:
    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.names: set[str] = set()

    def main(self) -> tuple[Step, ...]:
        self.names.clear()
        shares = self.split(self.chance.choice((1, 1, 2, 2, 3, 4)))
        starts = [share for share in shares if self.sometimes(0.2)]
        for share in starts:
            shares.remove(share)
        steps = [step for share in starts for step in self.block(share, 2, repeated=False)]
        steps += [self.service(share) for share in shares]
        # Now and then a loop is left in the main thread, where it keeps the later ones from starting.
        for at in range(len(steps) - len(shares), len(steps)):
            if steps[at].kind != "unused" and self.sometimes(0.3 if at == len(steps) - 1 else 0.95):
                steps[at] = self.step("thread", [steps[at]])
        if steps[-1].kind not in ENDLESS:
            steps.append(self.step("park"))
        return tuple(steps)

    def service(self, requests: int) -> Step:
        """An endless loop, and the way to it."""
        if self.sometimes(0.12):
            periods, own = self.two_periods(PERIODS)
            step = self.step("twice", [self.endless(requests, own)], periods, 2)
        else:
            step = self.endless(requests, self.period(PERIODS))
        for kind, share in (("helper", 0.4), ("switch", 0.2), ("helper", 0.1), ("unused", 0.04)):
            if self.sometimes(share):
                step = self.around(kind, [step])
        return step

    def endless(self, requests: int, period: Setting) -> Step:
        kind = self.weighted(loop=15, ticker=4, numbered=1)
        body = self.block(requests, 3, repeated=True, in_class=period.source == "field")
        return self.step(kind, body, [period], self.chance.choice((3, 10, 60, 3600)) if kind == "numbered" else 1)

    def block(self, requests: int, depth: int, repeated: bool, in_class: bool = False) -> list[Step]:
        steps = [self.sender(share, depth, repeated, in_class) for share in self.split(requests)]
        while self.sometimes(0.3):
            steps.insert(self.chance.randint(0, len(steps)), self.filler(repeated))
        return steps

    def sender(self, requests: int, depth: int, repeated: bool, in_class: bool) -> Step:
        """A step that holds so many requests. Guards with a memory stand only where they are passed repeatedly."""
        if requests == 1 and (depth <= 0 or self.sometimes(0.45)):
            return self.request(repeated)
        if requests > 1 and (depth <= 0 or self.sometimes(0.25)):
            return self.step("checked", self.block(requests - 1, depth - 1, False, in_class))
        kinds = {"helper": 10, "switch": 4, "counted": 2, "each": 2, "skip": 1, "stop": 1}
        if repeated:
            kinds |= {"clock": 5, "counter": 5, "once": 3, "twice": 0 if in_class else 1}
        kind = self.weighted(**kinds)
        body = self.block(requests, depth - 1, repeated and kind != "once", in_class or kind == "twice")
        if kind == "twice":
            periods, own = self.two_periods(LIFETIMES)
            return self.step("twice", [self.step("clock", body, [own])], periods, 2)
        return self.around(kind, body)

    def request(self, repeated: bool) -> Step:
        kinds = {"request": 8, "checked": 5, "retry": 2, "backoff": 2, "paging": 2}
        kind = self.weighted(**kinds, **({"memo": 1, "cache": 2} if repeated else {}))
        if kind == "checked":
            return self.step(kind, [self.sleep()] if self.sometimes(0.6) else [])
        if kind in ("backoff", "cache"):
            return self.step(kind, settings=[self.period(PAUSES if kind == "backoff" else LIFETIMES)])
        step = self.step(kind)
        return self.step("thread", [step]) if kind == "request" and self.sometimes(0.06) else step

    def around(self, kind: str, body: Sequence[Step]) -> Step:
        if kind == "helper":
            for _ in range(self.chance.randint(2, 14) if self.sometimes(0.15) else 0):
                body = [self.step("helper", body)]
        if kind == "switch":
            return self.step(kind, body, [self.switch()])
        if kind == "clock":
            return self.step(kind, body, [self.period(LIFETIMES)])
        counts = (2, 3, 5, 10, 30, 100) if kind == "counter" else (3, 4, 5, 8)
        return self.step(kind, body, count=self.chance.choice(counts))

    def filler(self, repeated: bool) -> Step:
        """A step that sends nothing: words, a jump of an inner loop, or a sleep that may be off the path."""
        kind = self.weighted(words=8, jump=3, sleep=4, helper=1, switch=2, thread=1, counter=int(repeated))
        if kind in ("words", "jump"):
            return self.step(kind)
        return self.sleep() if kind == "sleep" else self.around(kind, [self.sleep()])

    def sleep(self) -> Step:
        return self.step("sleep", settings=[self.period(PAUSES)])

    def period(self, choices: Sequence[int]) -> Setting:
        source = self.weighted(literal=5, constant=2, flag=2, variable=2)
        default, other = self.chance.sample(choices, 2)
        shipped = other if source in ("flag", "variable") and self.sometimes(0.5) else None
        return Setting(self.name(), default, source, shipped, self.sometimes(0.4), self.pick())

    def two_periods(self, choices: Sequence[int]) -> tuple[list[Setting], Setting]:
        """One for each of two objects, and the field that holds it."""
        first = second = self.period(choices)
        while second.value == first.value:
            second = self.period(choices)
        return [first, second], Setting("period", max(first.value, second.value), "field")

    def switch(self) -> Setting:
        source, default = self.weighted(constant=1, flag=1, variable=1), self.sometimes(0.55)
        shipped = not default if source != "constant" and self.sometimes(0.5) else None
        return Setting(self.name(), default, source, shipped, self.sometimes(0.3), self.pick())

    def step(self, kind: str, body: Sequence[Step] = (), settings: Sequence[Setting] = (), count: int = 1) -> Step:
        return Step(kind, self.name(), self.pick(), tuple(body), tuple(settings), count)

    def split(self, total: int) -> list[int]:
        shares = []
        while total:
            shares.append(self.chance.randint(1, total))
            total -= shares[-1]
        return shares

    def name(self) -> str:
        name = f"{self.chance.choice(VERBS)}_{self.chance.choice(NOUNS)}"
        if name in self.names:
            name += str(len(self.names))
        self.names.add(name)
        return name

    def weighted(self, **weights: int) -> str:
        return self.chance.choices(list(weights), list(weights.values()))[0]

    def sometimes(self, share: float) -> bool:
        return self.chance.random() < share

    def pick(self) -> int:
        return self.chance.getrandbits(32)
