"""What differs between Python and Go, apart from the templates in `spellings/`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple


class Call(NamedTuple):
    python: str  # each is left open, for its options
    go: str
    go_type: str


LISTS = (
    Call("list_namespaced_pod($namespace, ", "Pods($namespace).List(ctx, ", "PodList"),
    Call("list_namespaced_service($namespace, ", "Services($namespace).List(ctx, ", "ServiceList"),
    Call("list_pod_for_all_namespaces(", 'Pods("").List(ctx, ', "PodList"),
    Call("list_node(", "Nodes().List(ctx, ", "NodeList"),
)
GETS = (
    Call('read_namespaced_config_map("app", $namespace, ', 'ConfigMaps($namespace).Get(ctx, "app", ', "ConfigMap"),
    Call('read_node("node-1", ', 'Nodes().Get(ctx, "node-1", ', "Node"),
)


def _spellings(language: str) -> dict[str, dict[str, str]]:
    """The templates of each kind by name. In the file, each follows a line such as `== loop: sleep after`."""
    kinds: dict[str, dict[str, str]] = {}
    for section in (Path(__file__).parent / "spellings" / f"{language}.txt").read_text().split("\n== ")[1:]:
        heading, _, template = section.partition("\n")
        kind, name = heading.split(": ")
        kinds.setdefault(kind, {})[name] = template.strip("\n")
    return kinds


class Python:
    spellings = _spellings("python")
    entry, command, this, gap = "agent.py", ("python", "agent.py"), "self", "\n\n\n"
    files = (("requirements.txt", "kubernetes==33.1.0\n"),)

    def name(self, words: str) -> str:
        return words

    def literal(self, value: int | bool) -> str:
        return str(value)

    def call(self, call: Call, client: str) -> dict[str, str]:
        opening = f"{client}.{call.python}"
        return {"opening": opening, "call": opening.removesuffix(", ") + ")"}

    def context(self, with_client: bool) -> dict[str, str]:
        """What every function is given, with its type."""
        return {"client_api": ""} if with_client else {}

    def parameters(self, types: dict[str, str]) -> str:
        return ", ".join(types)

    def state(self, name: str, declared: str, place: str) -> tuple[str, str]:
        """The declaration of a variable, and what an object's constructor does about it."""
        return f"{name} = {declared}", f"self.{name} = {declared}"

    def assigns(self, names: Sequence[str]) -> list[str]:
        return [f"global {', '.join(names)}"] if names else []

    def flags(self, declared: list[str]) -> list[str]:
        return ["parser = argparse.ArgumentParser()", *declared, "args = parser.parse_args()"] if declared else []

    def finish(self, text: str) -> str:
        used = [each for each in ("argparse", "itertools", "logging", "os", "threading", "time") if f"{each}." in text]
        return text.replace("IMPORTS", "\n".join(f"import {each}" for each in used)).lstrip().expandtabs(4)


class Go:
    spellings = _spellings("go")
    entry, command, this, gap = "cmd/agent/main.go", ("/agent",), "w", "\n\n"
    files = (("go.mod", "module example.com/agent\n\ngo 1.26\n\nrequire k8s.io/client-go v0.36.3\n"),)
    _IMPORTS = (
        *(f'"{each}"' for each in ("context", "flag", "log", "os", "strconv", "sync", "time")),
        'corev1 "k8s.io/api/core/v1"',
        'metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"',
        '"k8s.io/apimachinery/pkg/util/wait"',
        *(f'"k8s.io/client-go/{each}"' for each in ("kubernetes", "rest", "util/retry")),
    )

    def name(self, words: str) -> str:
        first, *rest = words.split("_")
        return first + "".join(word.title() for word in rest)

    def literal(self, value: int | bool) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        count, unit = (value // 60, "time.Minute") if value % 60 == 0 else (value, "time.Second")
        return unit if count == 1 else f"{count} * {unit}"

    def call(self, call: Call, client: str) -> dict[str, str]:
        opening, options = f"{client}.CoreV1().{call.go}", "List" if call in LISTS else "Get"
        return {"opening": opening, "call": f"{opening}metav1.{options}Options{{}})", "type": call.go_type}

    def context(self, with_client: bool) -> dict[str, str]:
        return {"ctx": "context.Context"} | ({"clientApi": "kubernetes.Interface"} if with_client else {})

    def parameters(self, types: dict[str, str]) -> str:
        return ", ".join(f"{name} {kind}" for name, kind in types.items())

    def state(self, name: str, declared: str, place: str) -> tuple[str, str]:
        kind, _, initial = declared.partition(" = ")
        line = f"{name} {kind}" if place == "field" else f"var {name} {declared}"
        return line, f"w.{name} = {initial}" if initial else ""

    def assigns(self, names: Sequence[str]) -> list[str]:
        return []

    def flags(self, declared: list[str]) -> list[str]:
        return declared

    def finish(self, text: str) -> str:
        # Go refuses imports and variables that are not used.
        head, main = text.split("func main() {")
        unused = [name for name in ("ctx", "clientApi") if len(re.findall(rf"\b{name}\b", main)) == 1]
        main = main.replace("\tUNUSED\n", "".join(f"\t_ = {name}\n" for name in unused))
        if "flag." not in head + main.replace("flag.Parse", ""):
            main = main.replace("\tflag.Parse()\n", "")
        text = f"{head}func main() {{{main}"
        named = {each: each.split()[0].strip('"').rpartition("/")[2] for each in self._IMPORTS}
        used = [each for each, name in named.items() if re.search(rf"\b{name}\.[A-Z]", text)]
        return text.replace("IMPORTS", "\n\t".join(used))


LANGUAGES: dict[str, Python | Go] = {"python": Python(), "go": Go()}
