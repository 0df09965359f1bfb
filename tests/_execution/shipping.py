"""Programs that have an entry point, and short views of what `cost` says of them."""

from tests.samples import GO_MOD

_IMPORTS = {
    "appsv1.": 'appsv1 "k8s.io/api/apps/v1"',
    "atomic.": '"sync/atomic"',
    "builder.": '"sigs.k8s.io/controller-runtime/pkg/builder"',
    "cache.": '"k8s.io/client-go/tools/cache"',
    "cli.": '"github.com/urfave/cli/v2"',
    "client.": '"sigs.k8s.io/controller-runtime/pkg/client"',
    "cobra.": '"github.com/spf13/cobra"',
    "context.": '"context"',
    "corev1.": 'corev1 "k8s.io/api/core/v1"',
    "cron.": '"github.com/robfig/cron/v3"',
    "ctrl.": 'ctrl "sigs.k8s.io/controller-runtime"',
    "dynamic.": '"k8s.io/client-go/dynamic"',
    "env.": '"k8s.io/utils/env"',
    "featuregate.": '"k8s.io/component-base/featuregate"',
    "fields.": '"k8s.io/apimachinery/pkg/fields"',
    "filepath.": '"path/filepath"',
    "flag.": '"flag"',
    "http.": '"net/http"',
    "informers.": '"k8s.io/client-go/informers"',
    "kingpin.": '"github.com/alecthomas/kingpin/v2"',
    "kubernetes.": '"k8s.io/client-go/kubernetes"',
    "labels.": '"k8s.io/apimachinery/pkg/labels"',
    "metav1.": 'metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"',
    "os.": '"os"',
    "predicate.": '"sigs.k8s.io/controller-runtime/pkg/predicate"',
    "rand.": '"math/rand"',
    "rate.": '"golang.org/x/time/rate"',
    "reflect.": '"reflect"',
    "schema.": '"k8s.io/apimachinery/pkg/runtime/schema"',
    "shared.": '"example.com/app/shared"',
    "signal.": '"os/signal"',
    "strings.": '"strings"',
    "sync.": '"sync"',
    "syscall.": '"syscall"',
    "time.": '"time"',
    "viper.": '"github.com/spf13/viper"',
    "wait.": '"k8s.io/apimachinery/pkg/util/wait"',
    "workqueue.": '"k8s.io/client-go/util/workqueue"',
}
CLIENT = "var cs = kubernetes.NewForConfigOrDie(nil)"
EVERY_NODE = 4000
SCRIPT = (
    "from kubernetes import client\n\nif __name__ == '__main__':\n"
    "    client.CoreV1Api().list_service_for_all_namespaces()\n"
)


def go_file(*lines, package="main"):
    """A file with the imports that it needs, whose line 3 is the first of `lines`."""
    body = "\n".join(lines)
    imports = "; ".join(spec for prefix, spec in _IMPORTS.items() if prefix in body)
    return f"package {package}\nimport ({imports})\n{body}\n"


def go_main(*lines, beside=""):
    """A program with a client `cs`, whose line 5 is the first of `lines`."""
    return go_file(CLIENT, "func main() {", *lines, "}", beside)


def listing(kind, namespace='""', options=""):
    namespace = "" if kind in ("Nodes", "Namespaces") else namespace
    return f"cs.CoreV1().{kind}({namespace}).List(context.TODO(), metav1.ListOptions{{{options}}})"


def informing(kind, *lines):
    """`lines` may use the typed informer `kind`."""
    factory = "factory := informers.NewSharedInformerFactory(cs, 0)"
    return factory, f"kind := factory.Core().V1().{kind}()", "kind.Informer()", *lines, "factory.Start(nil)"


def write(repo, files):
    for name, content in {"go.mod": GO_MOD, **files}.items():
        repo.write(name, content)


def workload(container, kind="DaemonSet", name="agent", spec="", pod=""):
    """On four lines. `container`, `spec` and `pod` are keys in YAML's flow style."""
    image = "" if "image:" in container else "image: example.com/image, "
    pod = f"{{{pod}{', ' * bool(pod)}containers: [{{name: main, {image}{container}}}]}}"
    template = f"template: {{spec: {pod}}}"
    template = f"jobTemplate: {{spec: {{{template}}}}}" if kind == "CronJob" else template
    head = f"apiVersion: apps/v1\nkind: {kind}\nmetadata: {{name: {name}}}\n"
    return f"{head}spec: {{{spec}{', ' * bool(spec)}{template}}}\n"


def cost(repo, *flags):
    """For one version, unless `flags` name another: that is several times quicker."""
    result = repo.run("cost", "--format", "json", "--kube-version", "1.30", *flags)
    assert result.status == 0, result.err
    return result.json


def programs(repo, *flags):
    return {each["name"]: each for each in cost(repo, *flags)["programs"]}


def replicas(repo, *flags):
    return {name: each["replicas"] for name, each in programs(repo, *flags).items()}


def senders(repo):
    """For each resource, the programs that ask for it and whether one runs on every node."""
    found = {}
    for each in cost(repo)["requests"]:
        names, per_node = found.get(each["resource"], ([], None))
        found[each["resource"]] = sorted({*names, *each["programs"]}), per_node or each["per_node"]
    return found
