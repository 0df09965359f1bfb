"""Generated projects that each grow in one way."""

from collections.abc import Callable
from pathlib import Path

Files = dict[str, str]
_LIST = 'cs.CoreV1().Pods("").List(ctx, metav1.ListOptions{})'
_IMPORTS = 'import (\n\t"time"\n\tmetav1 "k8s.io/apimachinery/pkg/apis/meta/v1"\n\t"k8s.io/client-go/kubernetes"\n)\n'
_PYTHON = "import time\nfrom kubernetes import client\n\napi = client.CoreV1Api()\n"


def _go(*functions: str, package: str = "main") -> str:
    return f"package {package}\n\n{_IMPORTS}\nvar cs kubernetes.Interface\n\n" + "\n\n".join(functions) + "\n"


def _function(name: str, *lines: str) -> str:
    return f"func {name}() {{\n" + "".join(f"\t{line}\n" for line in lines) + "}"


def _poll(*lines: str) -> str:
    return _function("main", "for range time.Tick(time.Minute) {", *lines, "}")


def _workload(name: str, program: str, *arguments: str) -> str:
    container = f"{{name: main, image: example.com/app, command: [/{program}], args: {list(arguments)}}}"
    spec = f"{{template: {{spec: {{containers: [{container}]}}}}}}"
    return f"---\napiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}\nspec: {spec}\n"


def go_lists(size: int) -> Files:
    each = f"pods, err = {_LIST}", "if err != nil {", "return", "}", "show(pods.Items)"
    return {"main.go": _go(_function("main", "var pods *PodList", "var err error", *each * size))}


def python_lists(size: int) -> Files:
    each = (
        "    pods = api.list_pod_for_all_namespaces()\n    for pod in pods.items:\n        print(pod.spec.node_name)\n"
    )
    return {"main.py": f"{_PYTHON}\n\ndef report():\n{each * size}"}


def go_chain(size: int) -> Files:
    steps = (_function(f"step{at}", f"step{at + 1}()") for at in range(size))
    return {"main.go": _go(_poll("step0()"), *steps, _function(f"step{size}", _LIST))}


def python_chain(size: int) -> Files:
    steps = "".join(f"\n\ndef step{at}():\n    step{at + 1}()\n" for at in range(size))
    ending = f"\n\ndef step{size}():\n    api.list_node()\n\n\nwhile True:\n    step0()\n    time.sleep(60)\n"
    return {"main.py": _PYTHON + steps + ending}


def callers(size: int) -> Files:
    each = (_function(f"caller{at}", "send()") for at in range(size))
    return {"main.go": _go(_poll(*(f"caller{at}()" for at in range(size))), *each, _function("send", _LIST))}


def workloads(size: int) -> Files:
    shipped = "".join(_workload(f"agent-{at}", "agent", f"--shard={at}") for at in range(size))
    return {"cmd/agent/main.go": _go(_poll(_LIST)), "deploy.yaml": shipped}


def programs(size: int) -> Files:
    main = _go(_poll("shared.Send()")).replace('"time"', '"time"\n\t"example.com/app/shared"')
    files = {f"cmd/agent{at}/main.go": main for at in range(size)}
    shipped = "".join(_workload(f"agent-{at}", f"agent{at}") for at in range(size))
    return files | {"shared/send.go": _go(_function("Send", _LIST), package="shared"), "deploy.yaml": shipped}


# Each with a size that a large project has.
SHAPES: dict[str, tuple[Callable[[int], Files], int]] = {
    "Lists in one Go function": (go_lists, 50),
    "Lists in one Python function": (python_lists, 50),
    "Calls from a timer to a list, in Go": (go_chain, 30),
    "Calls from a timer to a list, in Python": (python_chain, 30),
    "Callers of one helper": (callers, 200),
    "Workloads of one program": (workloads, 50),
    "Programs in one module": (programs, 50),
}


def written(scratch: Path, shape: Callable[[int], Files], size: int) -> Path:
    root = scratch / f"{shape.__name__}-{size}"
    (root / ".git").mkdir(parents=True)
    for name, text in {"go.mod": "module example.com/app\n", **shape(size)}.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)
    return root
