// Starts the informers that these imports register.
package main

import (
	"context"
	"os"

	"k8s.io/client-go/tools/clientcmd"
	_ "knative.dev/pkg/client/injection/kube/informers/core/v1/pod/filtered"
	_ "knative.dev/pkg/client/injection/kube/informers/core/v1/secret"
	filtered "knative.dev/pkg/client/injection/kube/informers/factory/filtered"
	_ "knative.dev/pkg/client/injection/kube/reconciler/apps/v1/deployment"
	"knative.dev/pkg/controller"
	"knative.dev/pkg/injection"
	_ "knative.dev/pkg/injection/clients/namespacedkube/informers/core/v1/configmap"
)

func main() {
	check(os.Setenv("SYSTEM_NAMESPACE", "ns-01"))
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	ctx := filtered.WithSelectors(context.Background(), "app=app-001", "app=app-002")
	ctx, informers := injection.Default.SetupInformers(ctx, config)
	check(controller.StartInformers(ctx.Done(), informers...))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
