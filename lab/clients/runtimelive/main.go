// Reads through a controller-runtime client that has no cache.
package main

import (
	"context"
	"os"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	ctx := context.Background()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	live, err := client.New(config, client.Options{})
	check(err)

	check(live.List(ctx, &corev1.PodList{}, client.MatchingFields{"spec.nodeName": "node-001"}))
	check(live.List(ctx, &corev1.SecretList{}, client.InNamespace("ns-01"), client.MatchingLabels{"team": "platform"}, client.Limit(3)))
	check(live.List(ctx, &appsv1.DeploymentList{}, &client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: "0"}}))
	check(live.Get(ctx, client.ObjectKey{Namespace: "ns-01", Name: "obj-000001"}, &corev1.ConfigMap{}))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
