"""A small project in each language, and pull requests to it: three that multiply its load, and one that does not."""

from typing import NamedTuple

from tests.samples import GO_MOD, daemon_set, must

GO_INVENTORY = """\
package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

func listPods(cs kubernetes.Interface, selector string) (*corev1.PodList, error) {
	return cs.CoreV1().Pods("").List(context.TODO(), metav1.ListOptions{LabelSelector: selector, ResourceVersion: "0"})
}
"""
GO_REPORT = """\
package main

import (
	"fmt"

	"k8s.io/client-go/kubernetes"
)

func report(cs kubernetes.Interface) {
	pods, _ := listPods(cs, "app=web")
	fmt.Println(pods.Items)
}
"""
GO_SETTINGS = """\
package main

import "time"

const period = 5 * time.Minute
"""
GO_MAIN = """\
package main

import (
	"time"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/rest"
)

func main() {
	config, _ := rest.InClusterConfig()
	cs := kubernetes.NewForConfigOrDie(config)
	for {
		report(cs)
		time.Sleep(period)
	}
}
"""
PYTHON_INVENTORY = """\
from kubernetes import client


def list_pods(selector=None):
    api = client.CoreV1Api()
    return api.list_pod_for_all_namespaces(label_selector=selector, resource_version="0").items
"""
PYTHON_REPORT = """\
from inventory import list_pods


def report():
    print(list_pods("app=web"))
"""
PYTHON_MAIN = """\
import time

from report import report
from settings import PERIOD

if __name__ == "__main__":
    while True:
        report()
        time.sleep(PERIOD)
"""
PROJECTS = {
    "go": {
        "go.mod": GO_MOD,
        "inventory.go": GO_INVENTORY,
        "report.go": GO_REPORT,
        "settings.go": GO_SETTINGS,
        "main.go": GO_MAIN,
        "deploy/app.yaml": daemon_set("app", kind="Deployment"),
    },
    "python": {
        "inventory.py": PYTHON_INVENTORY,
        "report.py": PYTHON_REPORT,
        "settings.py": "PERIOD = 300\n",
        "main.py": PYTHON_MAIN,
        "deploy/app.yaml": daemon_set("python, main.py", kind="Deployment"),
    },
}
CALLS = {"go": "inventory.go:12", "python": "inventory.py:6"}


class PullRequest(NamedTuple):
    language: str
    path: str
    line: int
    old: str
    new: str

    def __str__(self):
        return f"{self.language} {self.path}"

    def apply(self, repo):
        edit(repo, self.path, self.old, self.new)


COSTLIER = [
    PullRequest("go", "report.go", 10, '"app=web"', '""'),
    PullRequest("go", "settings.go", 5, "5 * time.Minute", "time.Second / 4"),
    PullRequest("go", "deploy/app.yaml", 2, "Deployment", "DaemonSet"),
    PullRequest("python", "report.py", 5, '"app=web"', ""),
    PullRequest("python", "settings.py", 1, "300", "0.5"),
    PullRequest("python", "deploy/app.yaml", 2, "Deployment", "DaemonSet"),
]


def git(repo, *arguments):
    identity = "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"
    return must("git", *identity, *arguments, cwd=repo.root).strip()


def commit(repo):
    git(repo, "add", "--all")
    git(repo, "commit", "--quiet", "--allow-empty", "--message", "A step")
    return git(repo, "rev-parse", "HEAD")


def start(repo, language):
    """Commits the project to a new repository."""
    git(repo, "init", "--quiet", "--initial-branch", "main")
    for name, content in PROJECTS[language].items():
        repo.write(name, content)
    return commit(repo)


def edit(repo, name, old, new):
    text = (repo.root / name).read_text()
    assert old in text
    repo.write(name, text.replace(old, new))


def reshuffle(repo, language):
    """Renames the file, the function and the client of the call, moves its lines, and reformats it."""
    if language == "go":
        (repo.root / "inventory.go").rename(repo.root / "pods.go")
        edit(repo, "pods.go", "func listPods(cs ", "// Moved.\nfunc fetch(kube ")
        edit(repo, "pods.go", "cs.CoreV1().", "kube.CoreV1().\n\t\t")
        edit(repo, "report.go", "listPods", "fetch")
    else:
        (repo.root / "inventory.py").rename(repo.root / "pods.py")
        edit(repo, "pods.py", "def list_pods", "# Moved.\ndef fetch")
        edit(repo, "pods.py", "api", "core")
        edit(repo, "pods.py", "label_selector", "\n        label_selector")
        edit(repo, "report.py", "list_pods", "fetch")
        edit(repo, "report.py", "inventory", "pods")
    (repo.root / "deploy").rename(repo.root / "manifests")
