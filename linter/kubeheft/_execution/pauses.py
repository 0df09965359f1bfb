"""The least time that some code takes, over all the paths on which no call fails."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, islice

from kubeheft._execution import blocking, channels, durations
from kubeheft._execution.constants import truth
from kubeheft._execution.contexts import Context, Summaries
from kubeheft._execution.durations import NONE, SOME_TIME, Pause
from kubeheft._execution.rounds import Round, count_of, gets_to, written_out
from kubeheft._execution.triggers import starts_concurrently
from kubeheft._flow.control.conditions import leaves, split
from kubeheft._flow.control.dependence import inputs_of
from kubeheft._flow.control.failures import if_successful
from kubeheft._flow.control.gates import gate_of, reads_clock
from kubeheft._flow.control.loops import loops_around
from kubeheft._flow.control.state import is_same
from kubeheft._flow.index.scopes import Arguments, Invocation, Ref, Scope
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import FunctionValue, Mode, Opaque
from kubeheft._syntax.tree import (
    Arm,
    Assign,
    Branch,
    Call,
    Comprehension,
    Constant,
    Evaluate,
    Jump,
    Loop,
    Name,
    Node,
    Operation,
    Return,
    Try,
    is_operation,
    walk,
)

# How a path leaves a block: "on" to what follows, "return", or a jump with the number of loops that it leaves.
Exit = tuple[str, int]
Paths = dict[Exit, Pause]
ON: Exit = ("on", 0)
RETURN: Exit = ("return", 0)
_IF_POSITIVE = {">": True, "!=": True, "<=": False, "==": False, "<": False}
_PLAIN = (Assign, Evaluate)
_FOR_GOOD = Pause(is_exact=False, awaits="stream")


def round_through(context: Context, site: Ref, loop: Loop, is_timed: bool = True) -> Pause | None:
    """The least pause in a round of the loop that passes the site. None if no such round is followed by another."""
    alike = _first_in_its_row(site, loop)
    return context.once((alike, loop, is_timed), lambda: _round_through(context, alike, loop, is_timed), None)


def _first_in_its_row(site: Ref, loop: Loop) -> Ref:
    """Plain statements that follow one another are on the same paths, so the first stands for all."""
    for holder, child in site.ancestors():
        if type(child) in _PLAIN and loop.start <= child.start and child.end <= loop.end:
            return site.to(_row_starts(site.scope, holder).get(child, site.node))
    return site


@remembered
def _row_starts(_: Scope, holder: Node) -> dict[Node, Node]:
    rows = (
        list(row)
        for is_plain, row in groupby(getattr(holder, "body", ()), lambda each: type(each) in _PLAIN)
        if is_plain
    )
    return {each: row[0] for row in rows for each in row}


def _round_through(context: Context, site: Ref, loop: Loop, is_timed: bool) -> Pause | None:
    walker = _Paths(context, site, {site.node, *(node for node, _ in site.ancestors())}, is_timed)
    pauses = [pause for way_out, pause in walker.round(loop).items() if way_out in (ON, ("continue", 1))]
    least, timed = _least(pauses), _least(each for each in pauses if each.length)
    # A jump past the pause makes the loop faster than that, by no one knows how much.
    return timed._replace(is_exact=False) if least and timed and least[:4] == NONE[:4] else least


def of_function(context: Context, function: Scope, call: Invocation | None) -> Pause:
    def summary(inner: Context) -> Pause:
        walker = _Paths(inner, Ref(function.node, function))
        return _least(walker.block(function.body).values()) or (_FOR_GOOD if function.index.all(Loop) else NONE)

    return _summaries(context.root).of(function, context.enter(function, call), NONE, summary)


def blocks(context: Context, at: Ref, *nodes: Node | None) -> bool:
    """Whether some path through the nodes, which stand in the function of `at`, waits for anything."""
    return any(_Paths(context, at).may_block(node) for node in nodes if node)


@remembered
def _summaries(_: Context) -> Summaries[Pause]:
    return Summaries()


def _least(pauses: Iterable[Pause]) -> Pause | None:
    return min(pauses, key=lambda each: (bool(each.awaits), each.length or not each.is_exact), default=None)


class _Paths:
    """The paths through the statements of one function. `forced` nodes are on all of them."""

    def __init__(self, context: Context, at: Ref, forced: Iterable[Node] = (), is_timed: bool = True) -> None:
        self._context, self._at, self._forced, self._is_timed = context, at, set(forced), is_timed
        self._decided: Round = {}

    def round(self, loop: Loop) -> Paths:
        return _after(self._expression(loop.test), self.block(loop.body))

    def block(self, statements: Sequence[Node]) -> Paths:
        paths: Paths = {ON: NONE}
        last = max((at for at, each in enumerate(statements) if each in self._forced), default=-1)
        for position, statement in enumerate(statements):
            if (before := paths.pop(ON, None)) is None:
                break
            if type(statement) is Branch and self._is_timed and self._takes_turns(statement):
                return _merged(paths, _after(before, self._in_turns(statement, statements[position + 1 :])))
            if not self._forced and RETURN in paths and _least([paths[RETURN], before]) is paths[RETURN]:
                break  # what follows can only take longer
            own = _after(before, self._statement(statement))
            paths = _merged(paths, own) if position >= last else {ON: own.get(ON, before)}
        return paths

    def _statement(self, node: Node) -> Paths:
        if type(node) is Branch:
            return self._select(node) if node.select else self._branch(node)
        if type(node) is Loop:
            return self._loop(node)
        if type(node) is Try:
            handlers = [arm.body for arm in node.handlers if arm in self._forced]
            final = self.block(node.final).get(ON, NONE)
            if (woken := blocking.after_its_time(node)) and self._forced.isdisjoint(node.body[1:]):
                return _after(final.then(self._expression(node.body[0])), self.block((*handlers, woken.body)[0]))
            return _after(final, self.block(handlers[0] if handlers else node.body))
        if type(node) is Jump:
            return {} if node.kind == "raise" else {(node.kind, node.levels): NONE}
        is_apart = type(node) is Evaluate and node.how == "go"
        return {RETURN if type(node) is Return else ON: NONE if is_apart else self._expression(node)}

    def _branch(self, branch: Branch) -> Paths:
        for arm in branch.arms:
            if arm in self._forced and arm.test not in self._forced:
                return self.block(arm.body)
        paths, tests = Paths(), NONE
        for arm in branch.arms:
            tests = tests.then(self._expression(arm.test))
            is_taken = self._is_taken(arm)
            # An arm that may be skipped, and that goes on as the skipping does, cannot make for the least pause.
            if is_taken is False or (
                is_taken is None and branch.arms[-1].test and not _may_leave(arm) and not self._is_about_time(arm)
            ):
                continue
            paths = _merged(paths, own := _after(tests, self.block(arm.body)))
            if is_taken or (own.get(ON, NONE).is_timed and self._is_about_time(arm)):
                return paths
        return _merged(paths, {ON: tests})

    def _in_turns(self, branch: Branch, rest: Sequence[Node]) -> Paths:
        """Most rounds skip what a count or a clock lets through, even where the site is part of that."""
        free = _Paths(self._context, self._at)
        first = branch.arms[0].body
        # An arm that leaves is the usual one in `if early: return`, and the rare one in `if due: work(); continue`.
        is_rest_skipped = leaves(first) and not branch.arms[1:] and branch.arms[0] not in self._forced
        usual = free.block(first) if is_rest_skipped else self.block(rest)
        rare = [free.block(rest)] if is_rest_skipped else [free.block(arm.body) for arm in branch.arms]
        longest = max((each for paths in rare for each in paths.values()), key=lambda each: each.length, default=NONE)
        extra = Pause(is_exact=longest.is_exact, sometimes=longest.length + longest.sometimes)
        return _after(extra if extra.is_timed else NONE, usual)

    def _takes_turns(self, branch: Branch) -> bool:
        """Whether a count or a clock that the function keeps picks the arm."""
        test = branch.arms[0].test if branch.arms and not branch.select else None
        if self._sleeps_the_rest(branch):
            return False
        tests = (each for holds in (True, False) for each in split(test, holds, branch))
        gates = (gate_of(self._context.flow, self._at.scope, each) for each in tests)
        return any(gate and gate.kind in ("count", "clock") for gate in gates)

    def _sleeps_the_rest(self, branch: Branch) -> bool:
        calls = (each.value for arm in branch.arms[:1] for each in arm.body if type(each) is Evaluate)
        return any(blocking.of_call(self._context, self._at.to(each)).tick for each in calls if type(each) is Call)

    def _is_taken(self, arm: Arm) -> bool | None:
        if not arm.test or arm.test in self._decided:
            return not arm.test or self._decided[arm.test]
        if any(blocking.awaits_a_change(self._context.flow, self._at.to(each)) for each in arm.body[:1]):
            return True
        if (healthy := if_successful(self._context.flow, self._at.to(arm.test))) is not None:
            return healthy
        if (again := _if_it_goes_round(self._at.to(arm.test))) is not None:
            return again
        found = truth(self._context, self._at.to(arm.test))
        return found.truth if found.is_sure and found.values else _if_there_is_a_pause(self._at.to(arm.test))

    def _is_about_time(self, arm: Arm | Loop) -> bool:
        """Whether a sleep is only left out when the work has taken as long."""
        read = inputs_of(self._at.to(arm.test)) if arm.test else ()
        return any(reads_clock(self._context.flow, self._at.to(each)) for each in read)

    def _select(self, branch: Branch) -> Paths:
        """A timer sets the timing, even where other things may come sooner."""
        arms = [arm for arm in branch.arms if arm in self._forced] or branch.arms
        each = [_after(self._receive(arm.test), self.block(arm.body)) for arm in arms]
        timed = [paths for paths in each if any(pause.is_timed for pause in paths.values())]
        has_default = any(not arm.test for arm in arms)
        return _merged(*(each if has_default else timed or each)) if arms else {}

    def _receive(self, test: Node | None) -> Pause:
        """A send waits for its receiver, which is taken to keep up."""
        return channels.of_channel(self._context, self._at.to(test)) if test and is_operation(test, "<-") else NONE

    def _loop(self, loop: Loop) -> Paths:
        context, ref = self._context, self._at.to(loop)
        each = channels.of_iterating(context, ref.to(loop.over)) if loop.over else None
        count, start = None if each else count_of(context, ref), self._expression(loop.over)
        if each and each.awaits:
            return {ON: each}
        if loop.over and not each and not count and loop not in self._forced:
            return {ON: start}
        if rounds := written_out(context, ref):
            return self._one_by_one(loop, rounds, start)
        paths = _after(each or NONE, self.round(loop))
        again, left = _again(paths), _leaving(paths)
        if again and count:
            longest = max(pause.length for pause in paths.values())
            left = _merged(left, {ON: again._replace(sometimes=again.sometimes + longest - again.length).times(count)})
        elif again and not each and (loop.test or loop.over):
            least = SOME_TIME if again.is_timed and self._is_about_time(loop) else NONE
            left = _merged(left, {ON: again if again.awaits or loop in self._forced else least})
        is_a_worker = loop not in self._forced and any(each.awaits == "queue" for each in paths.values())
        if is_a_worker or any(channels.is_stream(context.flow, ref.to(test)) for test in _received_in(loop)):
            return dict.fromkeys(left, _FOR_GOOD)
        return _after(start, left)

    def _one_by_one(self, loop: Loop, rounds: list[Round], before: Pause) -> Paths:
        left: Paths = {}
        for decided in rounds:
            walker = _Paths(self._context, self._at, self._forced if gets_to(self._at, decided) else (), self._is_timed)
            walker._decided = {**self._decided, **decided}
            paths = walker.round(loop)
            left = _merged(left, _after(before, _leaving(paths)))
            if not (again := _again(paths)):
                return left
            before = before.then(again.times(1))
        return _merged(left, {ON: before})

    def _expression(self, node: Node | None) -> Pause:
        pause = NONE
        for each in _waiting_parts(self._at, node) if self._is_timed else ():
            pause = pause.then(
                self._call(each) if type(each.node) is Call else channels.of_channel(self._context, each)
            )
        return pause

    def _call(self, call: Ref) -> Pause:
        if (pause := blocking.of_call(self._context, call)) is not NONE:
            return pause
        targets = self._context.flow.calls.targets(call, Mode.CLASSES)
        if call.items and any(type(each) is Opaque and each.name in blocking.SLEEP for each in targets):
            return durations.lasting(self._context, call.items[0])  # by another name
        own = [each for each in targets if type(each) is FunctionValue and each.scope.node.body != []]
        calls = ((each.scope, Invocation((*each.applied, Arguments(call)), each.receiver, each.bound)) for each in own)
        pause = _least(of_function(self._context, *each) for each in calls) or NONE
        return pause._replace(awaits="work") if pause.awaits == "event" else pause

    def may_block(self, node: Node) -> bool:
        if type(node) is Branch and node.select:
            return all(arm.test for arm in node.arms) or any(
                self.may_block(each) for arm in node.arms for each in arm.body
            )
        if type(node) is Evaluate and node.how == "go":
            return False
        if type(node) is Call and self._call(self._at.to(node))[:4] != NONE[:4]:
            return True
        return is_operation(node, "<-") or any(self.may_block(each) for each in node.children() if each)


def _if_it_goes_round(test: Ref) -> bool | None:
    """What a test gives in a round that another follows, if it is the test of its loop."""
    asked, *others = split(test.node, True, test.node)
    own = (each for loop in islice(loops_around(test), 1) for each in split(loop.test, True, loop) if not others)
    return next((each.holds == asked.holds for each in own if is_same(each.test, asked.test)), None)


def _if_there_is_a_pause(test: Ref) -> bool | None:
    """What a comparison with zero gives, if it is of a variable that its function waits for as long as."""
    node = test.node
    if type(node) is not Operation or node.operator not in _IF_POSITIVE or type(length := node.operands[0]) is not Name:
        return None
    is_with_zero = type(zero := node.operands[-1]) is Constant and zero.value == 0
    calls = (test.to(each).passed_to for each in test.scope.index.names[length.id] if each.start > node.end)
    return _IF_POSITIVE[node.operator] if is_with_zero and any(map(blocking.takes_a_duration, calls)) else None


def _again(paths: Paths) -> Pause | None:
    """The least pause in a round that another follows."""
    return _least(paths[key] for key in (ON, ("continue", 1)) if key in paths)


def _leaving(paths: Paths) -> Paths:
    """The paths of a round that end its loop, as the block around that sees them."""
    ends = (
        (kind, levels, pause) for (kind, levels), pause in paths.items() if kind in ("return", "break") or levels > 1
    )
    return _merged(
        *(
            {(kind, levels - 1) if levels > 1 else RETURN if kind == "return" else ON: pause}
            for kind, levels, pause in ends
        )
    )


def _may_leave(arm: Arm) -> bool:
    return any(type(each) in (Return, Jump) for each in walk(*arm.body))


def _waiting_parts(at: Ref, node: Node | None) -> Iterator[Ref]:
    """The calls and receives that an expression surely runs."""
    if node is None or type(node) is Comprehension:
        return
    if type(node) is Call and starts_concurrently(node) and at.to(node).member_taken != "result":
        return
    children = node.children()
    if type(node) is Call and node.name == "wait_for" and at.to(node).items[0].name in {"wait", *blocking.WAITS}:
        children = ()  # a sleep that an event may cut short
    for child in children[:1] if is_operation(node, "and", "or", "?:") else children:
        yield from _waiting_parts(at, child)
    if type(node) is Call or is_operation(node, "<-"):
        yield at.to(node)


def _received_in(loop: Loop) -> Iterator[Node]:
    for statement in loop.body:
        tests = [arm.test for arm in statement.arms] if type(statement) is Branch else statement.children()
        yield from (each for each in tests if each and is_operation(each, "<-"))


def _after(first: Pause, paths: Paths) -> Paths:
    return paths if first is NONE else {way_out: first.then(pause) for way_out, pause in paths.items()}


def _merged(*alternatives: Paths) -> Paths:
    merged: Paths = {}
    for paths in alternatives:
        for way_out, pause in paths.items():
            merged[way_out] = _least([merged.get(way_out, pause), pause]) or pause
    return merged
