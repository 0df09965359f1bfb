"""What follows from a Go module's library versions and switches: its encoding, and whether informers stream."""

import os.path
import re
from collections.abc import Iterator

from kubeheft._api import find_resource
from kubeheft._clients.reader import Reader, place_of
from kubeheft._facts import CodeSwitch, Encoding, Place, Resource, Via, WatchListSetting, whole_line
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.index.sources import File
from kubeheft._flow.memo import remembered
from kubeheft._flow.values import Known
from kubeheft._project.gomod import GoMod
from kubeheft._syntax.tree import Assign, Call, Constant, Entry, Index, Node, last_name

# Minor versions of client-go.
_ALPHA_VARIABLE_READ = range(27, 31)
_GATE_READ = range(31, 38)  # from v0.38 the gate is locked on, and a switch to false is refused
_PROTOBUF_FROM = 32
_PROTOBUF = {"ContentTypeProtobuf", "application/vnd.kubernetes.protobuf"}
_WATCH_LIST_ON_FROM = 35
_AHEAD_OF_CONTROLLER_RUNTIME = 12

# Each switch, with whether it belongs to the alpha variable's releases, to the feature gate's, or to both.
_SWITCHES = {
    "WatchListClient": (False,),
    "KUBE_FEATURE_WatchListClient": (False,),
    "ENABLE_CLIENT_GO_WATCH_LIST_ALPHA": (True,),
    "UseWatchList": (True, False),
}
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def module_of(reader: Reader, path: str) -> GoMod | None:
    holding = [mod for mod in reader.go_mods if path.startswith(os.path.dirname(mod.path) + "/")]
    return max(holding, key=lambda mod: len(mod.path), default=None)


def _client_go(module: GoMod | None) -> tuple[int, str, Via] | None:
    """The minor version of a module's client-go, its version as text, and the line of go.mod that decides it."""
    for path, ahead in (("k8s.io/client-go", 0), ("sigs.k8s.io/controller-runtime", _AHEAD_OF_CONTROLLER_RUNTIME)):
        required = module.requires.get(path) if module and path not in module.local_replaces else None
        if module and required and (found := re.match(r"v0\.([1-9]\d{0,3})\.", required.version)):
            minor = int(found[1]) + ahead
            via = Via(whole_line(module.path, required.line), f"{path} {required.version}")
            return minor, f"v0.{minor}" if ahead else required.version, via
    return None


def controller_runtime_minor(reader: Reader, file: File) -> int:
    """0 if the file's go.mod does not tell."""
    module = module_of(reader, file.path)
    required = module.requires.get("sigs.k8s.io/controller-runtime") if module else None
    return int(found[1]) if required and (found := re.match(r"v0\.(\d{1,4})\.", required.version)) else 0


def encoding_of(reader: Reader, file: File, resource: Resource | None, flavour: str) -> Encoding:
    if flavour != "typed" or not is_builtin(resource):
        return "protobuf" if flavour == "metadata" else "json"
    version = _client_go(module_of(reader, file.path))
    return "protobuf" if (version and version[0] >= _PROTOBUF_FROM) or _asks_for_protobuf(reader) else "json"


def encoding_by_form(resource: Resource | None, form: str) -> Encoding:
    """The encoding that controller-runtime uses for a resource: protobuf wherever the server has it."""
    return "protobuf" if form == "metadata" or (form == "typed" and is_builtin(resource)) else "json"


def is_builtin(resource: Resource | None) -> bool:
    return bool(resource and resource.group is not None and find_resource(resource.plural, resource.group))


@remembered
def _asks_for_protobuf(reader: Reader) -> bool:
    for scope in reader.flow.sources.scopes_with("ContentType"):
        stores = (each for each in scope.index.all(Assign) if last_name(each.targets[0]) == "ContentType")
        fields = (each for each in scope.index.all(Entry) if each.label == "ContentType")
        given = (Ref(each, scope) for each in (*stores, *fields))
        if any(not _PROTOBUF.isdisjoint((*each.names, *each.strings)) for each in given):
            return True
    return False


def watch_list_setting(reader: Reader, file: File) -> WatchListSetting:
    module = module_of(reader, file.path)
    return _setting(reader, module.path if module else "")


@remembered
def _setting(reader: Reader, go_mod: str) -> WatchListSetting:
    module = module_of(reader, go_mod) if go_mod else None
    folder = os.path.dirname(go_mod) if go_mod else str(reader.root)
    minor, version, pinned = _client_go(module) or (None, None, None)
    reads_alpha = tuple(
        alpha for alpha in (True, False) if minor is None or minor in (_ALPHA_VARIABLE_READ if alpha else _GATE_READ)
    )
    switches = tuple(
        CodeSwitch(place, enabled)
        for enabled, alpha, place in _switches_in_code(reader)
        if alpha in reads_alpha and _concerns(reader, place.path, module)
    )
    enabled = None if minor is None else minor >= _WATCH_LIST_ON_FROM
    return WatchListSetting(folder, enabled, version, pinned, switches=switches, reads_alpha=reads_alpha)


def _concerns(reader: Reader, path: str, module: GoMod | None) -> bool:
    """Whether a file lies in the module, or outside every module but those around it."""
    home = module_of(reader, path)
    return not home or not module or module.path.startswith(os.path.dirname(home.path) + "/")


def _switches_in_code(reader: Reader) -> Iterator[tuple[bool | None, bool, Place]]:
    for word, generations in _SWITCHES.items():
        for scope in reader.flow.sources.scopes_with(word):
            texts = [text for text in scope.index.all(Constant) if re.search(rf"\b{word}(=|$)", str(text.value))]
            for ref in (Ref(node, scope) for node in (*scope.index.attributes.get(word, ()), *texts)):
                inline = re.search(rf"{word}=(\w+|%)", "".join(ref.strings))
                for setting in [inline[1]] if inline else _values_beside(reader, ref):
                    # The old variable is on for any text at all.
                    enabled = setting != "" if "ALPHA" in word else _BOOLEANS.get(str(setting).lower())
                    yield from ((enabled, alpha, place_of(ref)) for alpha in generations)


def _values_beside(reader: Reader, name: Ref) -> Iterator[object]:
    """What the gate that `name` names is set to, if it is being set."""
    parent: Node | None = name.parent
    value: Node | None = None
    if (
        isinstance(parent, Call) and len(parent.items) == 1 and parent.name not in ("Enabled", "Getenv", "LookupEnv")
    ) or isinstance(parent, Index):
        yield from _values_beside(reader, name.to(parent))
    elif isinstance(parent, Call) and name.node in parent.items[:-1] and parent.name.startswith(("Set", "Sprintf")):
        value = parent.items[-1]
    elif isinstance(parent, Entry | Assign) and name.node is not parent.value:
        value = parent.value
    elif isinstance(parent, Assign) and isinstance(name.node, Constant):
        followed = (use.ref for use in reader.flow.uses.follow(name).ends if use.ref.node is not name.node)
        yield from (setting for ref in followed for setting in _values_beside(reader, ref))
    elif getattr(parent, "operator", "") == "==":  # a gate of the program's own making
        yield None
    if value:
        yield from (found.value if isinstance(found, Known) else None for found in reader.flow.values(name.to(value)))
