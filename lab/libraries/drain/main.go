// Drains a node that has no Pods, and looks for those of one that has.
package main

import (
	"os"

	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/kubectl/pkg/drain"
)

func main() {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	clients := kubernetes.NewForConfigOrDie(config)

	check(drain.RunNodeDrain(&drain.Helper{Client: clients}, "empty"))
	paged := &drain.Helper{Client: clients, ChunkSize: 5, PodSelector: "team=platform"}
	paged.GetPodsForDeletion("node-001")
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
