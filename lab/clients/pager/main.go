// Lists through client-go's pager, at its own page size and at a chosen one.
package main

import (
	"context"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/pager"
)

func main() {
	ctx := context.Background()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	clients := kubernetes.NewForConfigOrDie(config)

	pods := pager.New(func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
		return clients.CoreV1().Pods("").List(ctx, options)
	})
	_, _, err = pods.List(ctx, metav1.ListOptions{})
	check(err)

	secrets := pager.New(pager.SimplePageFunc(func(options metav1.ListOptions) (runtime.Object, error) {
		return clients.CoreV1().Secrets("").List(ctx, options)
	}))
	check(secrets.EachListItem(ctx, metav1.ListOptions{Limit: 20}, func(runtime.Object) error { return nil }))
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
