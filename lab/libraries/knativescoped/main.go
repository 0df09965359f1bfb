// Starts an injected informer in the namespace that the context names.
package main

import (
	"context"
	"os"

	"k8s.io/client-go/tools/clientcmd"
	_ "knative.dev/pkg/client/injection/kube/informers/core/v1/secret"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/injection"
)

func main() {
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	ctx, informers := injection.Default.SetupInformers(injection.WithNamespaceScope(context.Background(), "ns-01"), config)
	check(controller.StartInformers(ctx.Done(), informers...))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
