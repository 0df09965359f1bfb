"""Types into a file through the language server."""

import statistics
import time
from collections.abc import Iterable
from pathlib import Path

import psutil

from tests.editor import editing


async def typed(tree: Path, name: str, texts: Iterable[str]) -> tuple[float, list[int]]:
    """The median seconds from an edit to its diagnostics, and the server's resident bytes after each edit."""
    seconds, resident = [], []
    async with editing(tree) as editor:
        editor.open(name)
        await editor.hints(name)
        for text in texts:
            start = time.perf_counter()
            editor.change(name, text)
            await editor.next_diagnostics(name)
            seconds.append(time.perf_counter() - start)
            await editor.hints(name)  # as an editor asks after each change
            resident.append(psutil.Process(editor.process.pid).memory_info().rss)
    return statistics.median(seconds), resident
