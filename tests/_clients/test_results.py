"""What a list's result is for."""

import pytest

NAMES = """package cli

import (
	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

func Names(cmd *cobra.Command, cs kubernetes.Interface) (names []string, outcome %s) {
	list, _ := cs.CoreV1().Namespaces().List(cmd.Context(), metav1.ListOptions{Limit: 100})
	for _, namespace := range list.Items {
		names = append(names, namespace.Name)
	}
	return
}
"""


@pytest.mark.parametrize(("outcome", "severity"), [("cobra.ShellCompDirective", "note"), ("error", "warning")])
def test_a_limit_in_a_shell_completion_is_a_cap_on_purpose(repo, outcome, severity):
    repo.write("cli.go", NAMES % outcome)
    assert [(f["code"], f["severity"]) for f in repo.findings("--select", "KH107")] == [("KH107", severity)]
