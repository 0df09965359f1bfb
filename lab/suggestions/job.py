"""What a process is asked to run, and how it answers. lab/clients/suggestions does the same in Go."""

import json
import sys
from collections.abc import Mapping
from importlib.util import module_from_spec, spec_from_file_location
from typing import Any

from msgspec import Struct

from kubeheft._recipes import recipes

NAMESPACE, NODE, APP = "shop", "node-a", "web"
PAGE_SIZE = 20
CALLS = 5  # of a client that could be reused


class Job(Struct, frozen=True):
    recipe: str
    form: str  # "after" runs the recipe, and "before" the naive code
    namespace: str = NAMESPACE
    argument: str = ""  # what the suggestion looks for: names separated by commas, or a selector

    def load(self) -> Any:
        """The recipe's own file, as a module."""
        sys.dont_write_bytecode = True  # The folder is shipped as it is.
        spec = spec_from_file_location("recipe", recipes()[self.recipe])
        assert spec and spec.loader
        module = module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


def describe(name: str, labels: Mapping[str, str]) -> str:
    """Tests change an object by setting its label "step"."""
    return f"{name}@{labels.get('step', '')}"


def report(seen: object) -> None:
    print(json.dumps(seen), flush=True)


def recipes_for(*suggestions: str, etcd: bool = False) -> list[str]:
    """The ids of the recipes for these suggestions, in the libraries for Kubernetes or in those for etcd."""
    return [each for each in recipes() if each.partition("/")[2] in suggestions and each.startswith("etcd") == etcd]
