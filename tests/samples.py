"""Small programs, and the tools of the environment, for tests of the command line and its integrations."""

import codecs
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

ALL_PODS = "api.list_pod_for_all_namespaces()"  # an error: KH104, or KH101 up to 1.30
STORAGE_CLASSES = "client.StorageV1Api().list_storage_class()"  # KH101, a note
GO_PODS = 'cs.CoreV1().Pods("").List(ctx, metav1.ListOptions{})'
GO_MOD = "module example.com/app\n\ngo 1.24\n\nrequire k8s.io/client-go v0.33.1\n"

# How editors and other systems save the same text.
SAVINGS = {
    "plain": str.encode,
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "latin-1": lambda text: text.encode("latin-1"),
    "utf-16": lambda text: text.encode("utf-16"),
    "no final newline": lambda text: text.rstrip("\n").encode(),
}


def python(*lines):
    """A module whose line 6 is the first of `lines`."""
    body = "".join(f"    {line}\n" for line in lines)
    return f"from kubernetes import client\n\n\ndef report():\n    api = client.CoreV1Api()\n{body}"


def script(*lines):
    """The same module, as a program."""
    return python(*lines) + '\n\nif __name__ == "__main__":\n    report()\n'


def go(*lines):
    """A file whose line 11 is the first of `lines`."""
    imports = '\t"context"\n\n\tmetav1 "k8s.io/apimachinery/pkg/apis/meta/v1"\n\t"k8s.io/client-go/kubernetes"\n'
    body = "".join(f"\t{line}\n" for line in lines)
    signature = "func Report(ctx context.Context, cs kubernetes.Interface)"
    return f"package app\n\nimport (\n{imports})\n\n{signature} {{\n{body}}}\n"


def go_informer(kind):
    return f"""package app

import (
\t"k8s.io/client-go/informers"
\t"k8s.io/client-go/kubernetes"
)

func Watch{kind}(cs kubernetes.Interface, stop chan struct{{}}) {{
\tfactory := informers.NewSharedInformerFactory(cs, 0)
\tfactory.Core().V1().{kind}().Informer()
\tfactory.Start(stop)
}}
"""


def daemon_set(command, name="agent", pod="", container="", spec="", kind="DaemonSet"):
    """`pod`, `container` and `spec` add keys there, in YAML's flow style: `serviceAccountName: a`."""
    return f"""\
apiVersion: apps/v1
kind: {kind}
metadata:
  name: {name}
spec:
  {spec}
  template:
    spec:
      {pod}
      containers:
        - name: main
          image: example.com/image:1
          command: [{command}]
          {container}
"""


def tool(name):
    return str(Path(sys.executable).with_name(name))


def spawn(*arguments, **options):
    return subprocess.run([str(each) for each in arguments], capture_output=True, text=True, timeout=600, **options)


def must(*arguments, **options):
    done = spawn(*arguments, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def manager_project(
    options="ctrl.Options{}", imports="", before="", reader="GetClient", kinds=("Secret",), version="v0.20.0"
):
    """The files of a program that builds a manager in main.go, and reads through it on line 6 of read.go: KH303."""
    main = f"""package main

import (
ctrl "sigs.k8s.io/controller-runtime"
{imports}
)

func main() {{
{before}
mgr, _ := ctrl.NewManager(config, {options})
read(mgr.{reader}())
}}
"""
    gets = "".join(f"\tc.Get(ctx, key, &corev1.{kind}{{}})\n" for kind in kinds)
    packages = 'import corev1 "k8s.io/api/core/v1"\nimport "sigs.k8s.io/controller-runtime/pkg/client"'
    read = f"package main\n\n{packages}\nfunc read(c client.Reader) {{\n{gets}}}\n"
    go_mod = f"{GO_MOD.replace('v0.33.1', 'v0.36.3')}require sigs.k8s.io/controller-runtime {version}\n"
    return {"go.mod": go_mod, "main.go": main, "read.go": read}
