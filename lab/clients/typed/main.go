// Lists, gets and watches through the typed clientset.
package main

import (
	"context"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	ctx := context.Background()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	clients := kubernetes.NewForConfigOrDie(config)

	_, err = clients.CoreV1().Pods(metav1.NamespaceAll).List(ctx, metav1.ListOptions{})
	check(err)
	onNode := metav1.ListOptions{FieldSelector: fields.OneTermEqualSelector("spec.nodeName", "node-001").String()}
	onNode.ResourceVersion = "0"
	_, err = clients.CoreV1().Pods("").List(ctx, onNode)
	check(err)
	_, err = clients.AppsV1().Deployments("ns-01").List(ctx, metav1.ListOptions{LabelSelector: "app=app-001", Limit: 5})
	check(err)
	_, err = clients.CoreV1().Namespaces().Get(ctx, "default", metav1.GetOptions{})
	check(err)
	watcher, err := clients.CoreV1().ConfigMaps("ns-01").Watch(ctx, metav1.ListOptions{AllowWatchBookmarks: true})
	check(err)
	watcher.Stop()

	options := metav1.ListOptions{Limit: 20}
	for {
		page, err := clients.CoreV1().Secrets("").List(ctx, options)
		check(err)
		if page.Continue == "" {
			break
		}
		options.Continue = page.Continue
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
