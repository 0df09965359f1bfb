"""The trees that the benchmark runs on."""

import re
import shutil
import sysconfig
from pathlib import Path

from kubeheft._project.workspace import Workspace

_PLAIN_PACKAGES = ("asyncio", "email", "http", "importlib", "json", "logging", "multiprocessing", "xml")


def count_lines(folder: Path) -> int:
    """In the Go and Python files that a check takes in."""
    return sum(Path(source).read_bytes().count(b"\n") for source in Workspace().listing(folder).sources)


def multiply(original: Path, destination: Path, copies: int) -> Path:
    """One repository with the checked code several times over. No two copies share a module path or a file's text."""
    workspace = Workspace()
    listing = workspace.listing(original)
    modules = [module for path in listing.go_mods if (module := workspace.go_mod(path).module)]
    own_module = re.compile("|".join(map(re.escape, modules)).encode())
    markers = [
        marker
        for root in listing.python_roots
        for name in ("pyproject.toml", "setup.cfg")
        if (marker := Path(root, name)).is_file()
    ]
    (destination / ".git").mkdir(parents=True)
    for copy in range(copies):
        for path in map(Path, (*listing.sources, *listing.go_mods, *listing.manifests, *markers)):
            data = path.read_bytes()
            if modules and path.suffix in (".go", ".mod"):
                data = own_module.sub(rb"copy%d.\g<0>" % copy, data)
            if comment := {".go": b"//", ".py": b"#"}.get(path.suffix):
                data += b"\n%s copy %d" % (comment, copy)
            target = destination / f"copy{copy}" / path.relative_to(original)
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(data)
    return destination


def plain_python(destination: Path) -> Path:
    """Real code with no Kubernetes in it: part of the standard library."""
    for package in _PLAIN_PACKAGES:
        source = Path(sysconfig.get_path("stdlib"), package)
        shutil.copytree(source, destination / package, ignore=shutil.ignore_patterns("__pycache__"))
    return destination
