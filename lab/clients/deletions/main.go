// Deletes collections. Nothing matches the selectors, so the objects stay for other programs.
package main

import (
	"context"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	ctx := context.Background()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	clients := kubernetes.NewForConfigOrDie(config)
	none := metav1.ListOptions{LabelSelector: "app=none"}
	check(clients.CoreV1().Pods("ns-01").DeleteCollection(ctx, metav1.DeleteOptions{}, none))
	if clients.CoreV1().Pods("").DeleteCollection(ctx, metav1.DeleteOptions{}, none) == nil {
		panic("the server deleted across namespaces")
	}

	live, err := client.New(config, client.Options{})
	check(err)
	check(live.DeleteAllOf(ctx, &corev1.Pod{}, client.InNamespace("ns-02"), client.MatchingFields{"spec.nodeName": "none"}))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
