// Reads through a manager: its cache answers, but for the API reader and a kind that is kept out of it.
package main

import (
	"context"
	"os"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

func main() {
	ctx := context.Background()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	manager, err := ctrl.NewManager(config, ctrl.Options{
		Metrics: server.Options{BindAddress: "0"},
		Client:  client.Options{Cache: &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}}}},
	})
	check(err)
	go func() { check(manager.Start(ctx)) }()
	manager.GetCache().WaitForCacheSync(ctx)

	check(manager.GetClient().List(ctx, &corev1.PodList{}, client.InNamespace("ns-01")))
	check(manager.GetClient().List(ctx, &corev1.PodList{}, client.MatchingLabels{"team": "platform"}))
	check(manager.GetClient().List(ctx, &corev1.SecretList{}, client.InNamespace("ns-01")))
	check(manager.GetAPIReader().List(ctx, &appsv1.DeploymentList{}))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
