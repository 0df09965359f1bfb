"""The code that shows a rule at work. It is written without its imports, and shown and tested with them."""

import re
from collections.abc import Mapping

from msgspec import Struct

from kubeheft._facts import Language
from kubeheft._recipes import recipes

_GO_IMPORTS = {
    "context": '"context"',
    "errors": '"errors"',
    "fmt": '"fmt"',
    "log": '"log"',
    "os": '"os"',
    "time": '"time"',
    "clientv3": 'clientv3 "go.etcd.io/etcd/client/v3"',
    "zap": '"go.uber.org/zap"',
    "appsv1": 'appsv1 "k8s.io/api/apps/v1"',
    "corev1": 'corev1 "k8s.io/api/core/v1"',
    "apierrors": 'apierrors "k8s.io/apimachinery/pkg/api/errors"',
    "metav1": 'metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"',
    "runtime": '"k8s.io/apimachinery/pkg/runtime"',
    "watch": '"k8s.io/apimachinery/pkg/watch"',
    "informers": '"k8s.io/client-go/informers"',
    "kubernetes": '"k8s.io/client-go/kubernetes"',
    "listers": 'listers "k8s.io/client-go/listers/core/v1"',
    "rest": '"k8s.io/client-go/rest"',
    "cache": '"k8s.io/client-go/tools/cache"',
    "ctrl": 'ctrl "sigs.k8s.io/controller-runtime"',
    "client": '"sigs.k8s.io/controller-runtime/pkg/client"',
}
_PYTHON_MODULES = (("json", "logging", "time"), ("etcd3", "kopf"))
_KUBERNETES_MODULES = ("client", "dynamic", "informer", "watch")
# The program that `daemon_set` runs.
SERVICE_PROXY = """
func main() {
    config, _ := rest.InClusterConfig()
    factory := informers.NewSharedInformerFactory(kubernetes.NewForConfigOrDie(config), 0)
    factory.Core().V1().Services().Informer()
    factory.Start(nil)
    select {}
}
"""


def daemon_set(command: str, account: str = "", strategy: str = "") -> str:
    account = f"      serviceAccountName: {account}\n" if account else ""
    return f"""\
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: proxy
spec:
  selector:
    matchLabels: {{app: proxy}}
{strategy}  template:
    metadata:
      labels: {{app: proxy}}
    spec:
{account}      containers:
        - name: proxy
          image: example.org/app:1.0
          command: [{command}]
"""


class Example(Struct, frozen=True):
    language: Language
    code: str
    changes: Mapping[str, str] = {}  # replacements that turn the bad code into the good
    recipe: str = ""  # or the recipe that takes its place
    kube_version: str | None = None  # where the rule needs a narrower target than the default
    etcd_version: str | None = None
    manifest: str = ""  # for a rule about deployment; `changes` applies to it too
    apiserver_memory: str | None = None

    @property
    def bad(self) -> str:
        return self._with_imports(self.code)

    @property
    def good(self) -> str:
        if self.recipe:
            return recipes()[self.recipe].read_text(encoding="utf-8")
        return self._with_imports(self._fixed(self.code))

    @property
    def good_manifest(self) -> str:
        return self._fixed(self.manifest)

    def _fixed(self, text: str) -> str:
        for old, new in self.changes.items():
            text = text.replace(old, new)
        return text

    def _with_imports(self, code: str) -> str:
        used = set(re.findall(r'(?<![\w."])(\w+)\.\w', code))
        if self.language == "go":
            lines = [f"\t{line}\n" for name, line in _GO_IMPORTS.items() if name in used]
            groups = ["".join(line for line in lines if ("." in line) == outside) for outside in (False, True)]
            imports = "\n".join(filter(None, groups))
            package = "main" if "func main()" in code else "app"
            return f"package {package}\n\nimport (\n{imports})\n\n" + code.lstrip("\n").replace("    ", "\t")
        groups = ["".join(f"import {name}\n" for name in names if name in used) for names in _PYTHON_MODULES]
        if modules := [name for name in _KUBERNETES_MODULES if name in used]:
            groups[-1] += f"from kubernetes import {', '.join(modules)}\n"
        return "\n".join(filter(None, groups)) + "\n\n" + code.lstrip("\n")
