"""A program as a little repository: its source, and the Deployment that starts it."""

from pathlib import Path

import yaml
from msgspec import Struct

MANIFEST = "deploy/agent.yaml"


class Project(Struct, frozen=True):
    files: dict[str, str]
    entry: str  # the one source file
    seconds: int  # for how long to run it
    lines: dict[int, frozenset[str]]  # the features that bear on each request, by its line, in the model's order
    may_fail: frozenset[int] = frozenset()  # the lines whose errors the program handles

    def write(self, folder: Path) -> None:
        for name, text in self.files.items():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_text(text)

    def shipped(self) -> tuple[list[str], dict[str, str]]:
        """Arguments and environment, read from the manifest so that a run gets just what kubeheft can see."""
        [container] = yaml.safe_load(self.files[MANIFEST])["spec"]["template"]["spec"]["containers"]
        return container["args"], {each["name"]: each["value"] for each in container["env"]}


def manifest(command: list[str], arguments: list[str], environment: dict[str, str]) -> str:
    variables = [{"name": name, "value": value} for name, value in environment.items()]
    container = {"name": "agent", "image": "example.com/agent:1", "command": command, "args": arguments}
    pod = {"serviceAccountName": "agent", "containers": [container | {"env": variables}]}
    template = {"metadata": {"labels": {"app": "agent"}}, "spec": pod}
    spec = {"replicas": 1, "selector": {"matchLabels": {"app": "agent"}}, "template": template}
    deployment = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "agent"}, "spec": spec}
    return yaml.safe_dump(deployment, sort_keys=False)
