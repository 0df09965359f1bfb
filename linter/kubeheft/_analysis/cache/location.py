"""Where the cache lies. Each version of the code has a file of its own."""

import os
import re
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import kubeheft
from kubeheft._analysis.cache.store import Store, digest_of
from kubeheft._project.reading import read_bytes

_DAY = 86_400
_KEPT_DAYS = 30
_OWN_FILE = r"[\w.]+-[0-9a-f]{16}\.sqlite3(-wal|-shm)?"
_CACHED = ("_analysis", "_api", "_clients", "_deploy", "_fix", "_flow", "_execution", "_project", "_server", "_syntax")
_CODE_AND_DATA = (".py", ".txt", ".json")
_PARSERS = re.compile(r"(?i)(tree_sitter\w*|libcst|pyyaml|dockerfile_parse|cronsim|webencodings|msgspec)-.*-info")


def open_cache(is_wanted: bool) -> Store:
    if not is_wanted:
        return Store(None)
    user_cache = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    folder = Path(os.environ.get("KUBEHEFT_CACHE_DIR") or f"{user_cache}/kubeheft").absolute()
    store = Store(str(folder / f"{kubeheft.__version__}-{_code()}.sqlite3"))
    with suppress(OSError):
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        _prune(folder, store)
    return store


@cache
def _code() -> str:
    """A digest of what turns text into facts and edits, and facts into prices.

    An install from git changes without a new version number.
    """
    package = os.path.dirname(kubeheft.__file__)
    folders = [(package, [], os.listdir(package)), *(f for name in _CACHED for f in os.walk(f"{package}/{name}"))]
    modules = sorted(f"{top}/{name}" for top, _, names in folders for name in names if name.endswith(_CODE_AND_DATA))
    # importlib.metadata would tell the versions too, but takes a tenth of a cached run to import.
    installed = (name for folder in sys.path if os.path.isdir(folder) for name in os.listdir(folder))
    setting = f"{sys.version_info[:2]} {sys.byteorder} {sorted(filter(_PARSERS.fullmatch, installed))}"
    return digest_of(b"".join([setting.encode(), *map(read_bytes, modules)]))[:16]


def _prune(folder: Path, store: Store) -> None:
    """At most once a day, removes what was written long ago, by other versions too."""
    stamp, now = folder / "pruned", time.time()
    if stamp.exists() and now - stamp.stat().st_mtime < _DAY:
        return
    stamp.touch()
    for file in folder.iterdir():
        if re.fullmatch(_OWN_FILE, file.name) and file.stat().st_mtime < now - _KEPT_DAYS * _DAY:
            file.unlink()
    store.remove_older_than(now - _KEPT_DAYS * _DAY)
