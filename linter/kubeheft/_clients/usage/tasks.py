"""Recognises asyncio tasks that last only as long as the step that starts them."""

import re

from kubeheft._clients.usage import guesses
from kubeheft._flow.flow import Flow
from kubeheft._flow.index.scopes import Ref, Scope
from kubeheft._syntax.tree import Assign, Call, Try, walk


def is_brief_task(flow: Flow, function: Scope) -> bool:
    """Whether every caller runs it as a task, and cancels that after work that has an end."""
    callers = flow.uses.callers(function) if function.file.has_any(b"async def") else ()
    return bool(callers) and all(_is_soon_cancelled(caller.site) for caller in callers)


def _is_soon_cancelled(coroutine: Ref) -> bool:
    start = coroutine.parent
    if not isinstance(start, Call) or start.name not in ("create_task", "ensure_future"):
        return False
    if not isinstance(kept := coroutine.to(start).parent, Assign):
        return False
    cancel = f"{coroutine.to(kept.targets[0]).text}.cancel"
    for block in coroutine.scope.index.all(Try):
        calls = (node for node in walk(*block.final) if isinstance(node, Call) and node.start > start.end)
        if any(coroutine.to(call.callee).text == cancel for call in calls):
            return not re.search(
                guesses.LASTS_UNTIL_SHUTDOWN, coroutine.scope.file.source.data[start.end : block.final[0].start]
            )
    return False
