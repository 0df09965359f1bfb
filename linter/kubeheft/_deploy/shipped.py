"""All that a project ships, as plain data. It needs no parser, so a run that has it from the cache loads none."""

import os.path
import re
from collections.abc import Iterable, Sequence

from msgspec import Struct

from kubeheft._facts import Place, RequestScope, Via, Workload
from kubeheft._holes import HOLE

# A flag or variable with such a name picks what a program is, where others turn a feature on.
ROLE = re.compile(r"(?i)(^|[-_])(mode|role|component)s?$|^type$|^(node|controller)-?(server|service|plugin)$")
_SHAPES_ITS_FOLDER = re.compile(r"(values.*|kustomization)\.ya?ml|Kustomization")
_SAMPLES = re.compile(
    r"/(examples?|samples?|docs?|design|demos?|hack|site|website|contrib|tutorials?|archived?|testing|fixtures)/"
)
_SAYS_NOTHING_IN_PYTHON = {"main", "__main__", "__init__", "app", "cli", "run", "entrypoint"}

# A value is HOLE when the install or the pod fills it in, and None when nothing is known of it.
Environment = tuple[tuple[str, str | None], ...]


class Installation(Struct, frozen=True):
    """How the user installs a project, where that is not as it ships. Paths are absolute."""

    chart: str = ""  # its folder or its name. Empty for the only one.
    values: tuple[str, ...] = ()
    assignments: tuple[str, ...] = ()  # as `--set` takes them
    manifests: tuple[str, ...] = ()  # rendered files, and the folders of kustomizations
    nearby: tuple[str, ...] = ()  # the manifests that such a chart or kustomization may take in

    @property
    def files(self) -> tuple[str, ...]:
        return *self.values, *self.manifests, *self.nearby


class Executable(Struct, frozen=True, order=True):
    location: str  # the folder of a Go main package, or a Python file
    function: str = ""  # that a Python script entry calls


class Switch(Struct, frozen=True):
    place: Place
    enabled: bool | None  # None when the value is filled in later
    alpha: bool = False  # the variable that client-go read before it had feature gates
    holder: Place | None = None  # the container or the stage of a Dockerfile that it belongs to


class Stage(Struct, frozen=True):
    place: Place
    name: str = ""
    entrypoint: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    environment: tuple[tuple[str, str], ...] = ()
    switches: tuple[Switch, ...] = ()


class PodContainer(Struct, frozen=True, kw_only=True):
    workload: Workload
    place: Place
    name: str
    image: str
    command: tuple[str, ...]
    arguments: tuple[str, ...]
    environment: Environment
    hidden_flags: tuple[str, ...]  # those whose value may be anything. With "", any flag may be passed.
    takes_more_environment: bool  # from a Secret, or a ConfigMap that is not shipped
    hooks: tuple[tuple[str, ...], ...]  # the commands of its lifecycle hooks
    optional: bool  # its chart's values leave it out
    doubts: tuple[Via, ...] = ()  # what could not be evaluated of how it is run


class Launch(Struct, frozen=True, kw_only=True):
    """One way in which a container starts an executable."""

    executable: Executable
    argv: tuple[str, ...]
    environment: Environment
    container: PodContainer
    stage: Stage | None = None
    on_occasion: bool = False  # by a lifecycle hook or by another program, and not as the pod starts

    def flag(self, name: str) -> str | None:
        """The value of a flag, or None when it is not passed. One with no value is "true"."""
        for word, following in zip(reversed(self.argv), ("-", *reversed(self.argv)), strict=False):
            given, has_value, value = word.lstrip("-").partition("=")
            if word.startswith("-") and given == name:
                return value if has_value else "true" if following.startswith("-") else following
        return HOLE if "" in self.container.hidden_flags else None

    def variable(self, name: str) -> str | None:
        """The value of an environment variable: None when it is not set, and HOLE when it is out of sight."""
        values = [value for each, value in self.environment if each == name]
        return None if not values else HOLE if values[-1] is None else values[-1]

    def is_filled(self, name: str) -> bool:
        """Whether a value that is out of sight is one that the pod or the install fills in, such as its namespace."""
        hidden = self.container.hidden_flags
        is_any = "" in hidden and self.variable(name) is None and not any(f"-{name}" in word for word in self.argv)
        return (name, None) not in self.environment and not (name in hidden or is_any)


class Grant(Struct, frozen=True):
    account: str
    plurals: tuple[str, ...]  # "*" is all of them
    everywhere: bool
    containers: tuple[Place, ...]  # those of its own chart, overlay or plain manifests


class Definition(Struct, frozen=True):
    kind: str
    plural: str
    group: str
    namespaced: bool


class Unread(Struct, frozen=True, order=True):
    path: str
    reason: str
    has_bearing: bool  # on how one of the project's programs is run


class Outline(Struct, frozen=True):
    """What reports need of all that is shipped. It holds no argument and no variable of a container."""

    root: str
    names: Sequence[str]  # of the executables
    tied: Sequence[Workload]
    untied: Sequence[Workload]
    manifests: Sequence[str]  # those that the tied workloads stand in
    unread: Sequence[Unread]
    doubts: Sequence[Via]  # what could not be evaluated, where that may bear on a program
    installed: str  # the chart or the first manifest that the user gave, if any

    def depends_on(self, manifest: str) -> bool:
        """Whether a manifest may have a say in how some program of the project is run."""
        is_broken = any(each.path == manifest and each.has_bearing for each in self.unread)
        return is_broken or any(shapes(manifest, path) for path in self.manifests)


class Shipped(Struct, frozen=True):
    root: str
    modules: Sequence[str]  # the folders of its Go modules
    names: Sequence[tuple[Executable, str]]  # of its Go main packages and its Python script entries
    launches: Sequence[Launch]
    untied: Sequence[Workload]  # those that start none of the project's executables
    grants: Sequence[Grant]
    definitions: Sequence[Definition]
    switches: Sequence[Switch]
    unread: Sequence[Unread]
    doubts: Sequence[Via]
    installed: str
    is_exact: bool  # the user has given all the workloads that there are

    @property
    def has_no_other_agent(self) -> bool:
        """Whether it is sure that only its launches run on every node."""
        return self.is_exact and all(each.replicas is not None for each in self.untied)

    def name_of(self, executable: Executable) -> str:
        named = (name for each, name in self.names if each == executable)
        return next(named, None) or plain_name(executable.location, self.root)

    def outline(self) -> Outline:
        containers = [launch.container for launch in self.launches]
        tied = list(dict.fromkeys(container.workload for container in containers))
        places = (*(each.place for each in containers), *(at for each in tied for at in (each.place, *each.sized_at)))
        names = {*(name for _, name in self.names), *(launch.argv[0] for launch in self.launches)}
        manifests = sorted({at.path for at in places})
        doubts = sorted({*self.doubts, *(doubt for each in containers for doubt in each.doubts)})
        return Outline(self.root, sorted(names), tied, self.untied, manifests, self.unread, doubts, self.installed)


def is_sample(path: str, root: str) -> bool:
    return path.startswith(root) and bool(_SAMPLES.search(path, len(root)))


def shapes(manifest: str, other: str) -> bool:
    """Whether a manifest is the other, or else a file of values or a kustomization in a folder above it."""
    folder, name = os.path.split(manifest)
    return manifest == other or bool(_SHAPES_ITS_FOLDER.fullmatch(name) and other.startswith(f"{folder}/"))


def plain_name(location: str, root: str) -> str:
    """An executable's name, going by that of its folder or file alone."""
    stem, folder = os.path.basename(location).removesuffix(".py"), os.path.dirname(location)
    is_bare = location.endswith(".py") and stem in _SAYS_NOTHING_IN_PYTHON and folder != root
    return os.path.basename(folder) if is_bare else stem


def widest_allowed(grants: Iterable[Grant], plural: str) -> RequestScope:
    own = [grant for grant in grants if not {plural, "*"}.isdisjoint(grant.plurals)]
    return "cluster" if any(grant.everywhere for grant in own) else "namespace" if own else "unknown"
