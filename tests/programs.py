"""One small program in each language, with a fault that every version of the server has."""

GO = """package agent

import (
\t"context"

\tmetav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
\t"k8s.io/client-go/kubernetes"
)

func Pods(ctx context.Context, cs kubernetes.Interface) {
\t/*before*/ cs.CoreV1().Pods("").List(ctx, metav1.ListOptions{Limit: 500, ResourceVersion: "0"})
}
"""
PYTHON = """from kubernetes import client


def pods(api: client.CoreV1Api):
    "before"; api.list_pod_for_all_namespaces(limit=500, resource_version="0")
"""
PROGRAMS = {"a.go": GO, "a.py": PYTHON}
