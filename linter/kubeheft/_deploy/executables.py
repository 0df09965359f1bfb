"""What a project can start: Go main packages and Python scripts, by the names that they go by."""

import os.path
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cache, cached_property

from kubeheft._deploy.images.builds import Builds
from kubeheft._deploy.shipped import Executable, plain_name
from kubeheft._errors import InputError
from kubeheft._holes import HOLE
from kubeheft._project.kinds import HEADER_BYTES, is_of_main_package
from kubeheft._project.listing import Listing
from kubeheft._project.workspace import Workspace

_SAYS_NOTHING = {"cmd", "main", "pkg", "src", "bin", "internal", "cmds"}
_PLATFORMS = {"linux", "windows", "amd64", "arm64", "ubuntu", "ubi", "alpine", "debian", "distroless", "fips", "dev"}
# As pyproject.toml, setup.cfg and setup.py all write it, in a section for scripts.
_SCRIPTS = re.compile(r"scripts[\"'\]]*\s*[=:]?\s*[\[{]?((?:\s*(?:#.*|[\"']?[\w.-]+[\"']?\s*=\s*[\"']?[\w.]+\s*:.*))+)")
_SCRIPT = re.compile(r"([\w.-]+)[\"']?\s*=\s*[\"']?([\w.]+)\s*:\s*([\w.]+)")
_PROJECT_NAME = re.compile(r"""^\s*name\s*=\s*["']?([\w.-]+)""", re.M)


class Executables:
    def __init__(self, workspace: Workspace, root: str, listing: Listing, builds: Builds) -> None:
        self._workspace = workspace
        self._root = root
        self._listing = listing
        self._builds = builds
        self._python_files = [path for path in listing.sources if not path.endswith(".go")]
        self._by_name: dict[str, list[Executable]] = {}

    def name_of(self, executable: Executable) -> str:
        location = executable.location
        if entry := next((name for name, each in self.script_entries.items() if each == executable), None):
            return entry
        stem = os.path.basename(location)
        if executable not in self.go_mains or (stem not in _SAYS_NOTHING and location != self._root):
            return plain_name(location, self._root)
        built = (name for name in self._builds.packages if HOLE not in name and "$" not in name)
        named = (name for name in built if name and executable in self._built_as(name))
        return next(named, None) or self._module_name(location) or stem

    def called(self, name: str, near: str) -> Executable | None:
        """The executable whose file has this name in an image. Of several, the one nearest to the file `near`."""
        if name not in self._by_name:
            self._by_name[name] = self._all_called(name) if name and HOLE not in name else []
        return nearest(self._by_name[name], near)

    def _all_called(self, name: str, depth: int = 3) -> list[Executable]:
        found = list(self._built_as(name)) or [each for key, each in self.script_entries.items() if key == name]
        found = found or [each for each in self.go_mains if each.location.endswith(f"/{name}")]
        found = found or [Executable(path) for path in self._python_files if path.endswith(f"/{name}")]
        originals = [os.path.basename(source) for source, _ in self._builds.originals.get(name, ())] if depth else []
        found = found or [each for other in originals if other != name for each in self._all_called(other, depth - 1)]
        found = found or [each for each, title in self._titles.items() if self.is_same_name(name, title)]
        return found or (self.go_mains if self._is_the_only_binary(name) else [])

    def _is_the_only_binary(self, name: str) -> bool:
        """Whether a name can only be that of the project's one main package.

        A script may hide how that is built, but an image copies it under the project's name.
        """
        is_like = any(own <= name_parts(name) for own in self._prefixes if own)
        return len(self.go_mains) == 1 and name in self._builds.originals and is_like and "." not in name

    def python_file(self, path: str, near: str) -> Executable | None:
        """The source file that shares the longest ending with a path in an image."""
        steps = [step for step in path.split("/") if step not in ("", ".")]
        for first in range(len(steps)):
            ending = "/" + "/".join(steps[first:])
            if found := [Executable(each) for each in self._python_files if each.endswith(ending)]:
                return nearest(found, near)
        return None

    def python_module(self, module: str, near: str) -> Executable | None:
        path = module.replace(".", "/")
        endings = (f"/{path}/__main__.py", f"/{path}.py", f"/{path}/__init__.py")
        found = ([Executable(each) for each in self._python_files if each.endswith(ending)] for ending in endings)
        return nearest(next(filter(None, found), []), near)

    def is_same_name(self, one: str, other: str) -> bool:
        """Whether two names match, but for the order of their words and for the project's own name in the first."""
        first, second = name_parts(one), name_parts(other)
        return bool(first and second) and (first == second or (second < first and first - second in self._prefixes))

    def is_project_name(self, name: str) -> bool:
        return any(name_parts(name) == name_parts(own) for own in self.project_names)

    def is_of_another_module(self, path: str, near: str, name: str) -> bool:
        """Whether a file belongs to a Go module that neither holds `near` nor has that name."""
        holds_near = near.startswith(f"{self._module_folder(path)}/")
        is_foreign = not holds_near and name_parts(self._module_name(path)) != name_parts(name)
        return is_foreign and self._module_folder(near) in self.go_modules

    @cached_property
    def _prefixes(self) -> list[frozenset[str]]:
        whole = [name_parts(name) for name in self.project_names]
        return whole + [frozenset([word]) for words in whole for word in words - {"kube", "k8s", "csi", "node"}]

    @cached_property
    def project_names(self) -> list[str]:
        return [*self.declared_names, os.path.basename(self._root)]

    @cached_property
    def declared_names(self) -> list[str]:
        in_python = (name for text in self._packaging.values() for name in _PROJECT_NAME.findall(text)[:1])
        return [*filter(None, map(self._module_name, self.go_modules)), *in_python]

    @cached_property
    def _titles(self) -> dict[Executable, str]:
        return {main: self._title(main) for main in self.go_mains}

    def _title(self, main: Executable) -> str:
        """A main package's name from its path: `cmd/device-plugin/nvidia` gives `device-plugin-nvidia`.

        A module's own main gets the module's name.
        """
        steps = main.location[len(self._module_folder(main.location)) :].split("/")
        return "-".join(step for step in steps if step and step not in _SAYS_NOTHING) or self._module_name(
            main.location
        )

    def _built_as(self, name: str) -> Iterator[Executable]:
        for package, stated_in in self._builds.packages.get(name, ()):
            folder = (os.path.dirname(package) if package.endswith(".go") else package).rpartition(HOLE)[2].strip("/")
            bases = (os.path.dirname(stated_in), self._module_folder(stated_in), self._root)
            exact = [os.path.normpath(os.path.join(base, folder)) for base in bases if folder or HOLE not in package]
            exact += [home + folder[len(path) :] for home, path in self.go_modules.items() if folder.startswith(path)]
            mains = (Executable(location) for location in exact if Executable(location) in self.go_mains)
            ending = "/" + folder.lstrip("./")
            by_ending = (main for main in self.go_mains if main.location.endswith(ending))
            yield from filter(None, [next(mains, None) or nearest(by_ending, stated_in)])

    def _module_folder(self, path: str) -> str:
        return max((home for home in self.go_modules if f"{path}/".startswith(f"{home}/")), key=len, default=self._root)

    def _module_name(self, path: str) -> str:
        return re.sub(r"/v\d+$", "", self.go_modules.get(self._module_folder(path), "")).rpartition("/")[2]

    @cached_property
    def go_modules(self) -> dict[str, str]:
        """Module paths by their folders."""
        modules = {}
        for path in self._listing.go_mods:
            with suppress(InputError):
                modules[os.path.dirname(path)] = self._workspace.go_mod(path).module
        return modules

    @cached_property
    def go_mains(self) -> list[Executable]:
        """The project's Go main packages. A folder's files all have one package clause, so one of them tells."""
        one_of_each = {os.path.dirname(path): path for path in self._listing.sources if path.endswith(".go")}
        mains = []
        for folder, path in one_of_each.items():
            with suppress(InputError):
                mains += [Executable(folder)] if is_of_main_package(self._workspace.read(path, HEADER_BYTES)) else []
        return mains

    @cached_property
    def script_entries(self) -> dict[str, Executable]:
        entries = {}
        for path, text in self._packaging.items():
            for name, module, function in (e for section in _SCRIPTS.findall(text) for e in _SCRIPT.findall(section)):
                if found := self.python_module(f"{module}.__init__", path) or self.python_module(module, path):
                    entries[name] = Executable(found.location, function)
        return entries

    @cached_property
    def _packaging(self) -> dict[str, str]:
        texts = {}
        for folder in self._listing.python_roots:
            for name in ("pyproject.toml", "setup.cfg", "setup.py"):
                with suppress(InputError):
                    texts[f"{folder}/{name}"] = self._workspace.text(f"{folder}/{name}")
        return texts


@cache
def name_parts(name: str) -> frozenset[str]:
    return frozenset(re.findall(r"[a-z0-9]+", name.lower())) - _PLATFORMS


def grouped(paths: Iterable[str], key: Callable[[str], str]) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for path in paths:
        groups.setdefault(key(path), []).append(path)
    return groups


def nearness(one: str, other: str) -> int:
    return len(os.path.commonpath([one, other]))


def nearest(executables: Iterable[Executable], near: str) -> Executable | None:
    return min(executables, key=lambda each: (-nearness(each.location, near), len(each.location), each), default=None)
