// Reads a custom and a built-in resource through the dynamic client.
package main

import (
	"context"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/tools/clientcmd"
)

var widgets = schema.GroupVersionResource{Group: "lab.example.com", Version: "v1", Resource: "widgets"}

func main() {
	ctx := context.Background()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	client := dynamic.NewForConfigOrDie(config)

	_, err = client.Resource(widgets).List(ctx, metav1.ListOptions{ResourceVersion: "0", Limit: 10})
	check(err)
	pods := schema.GroupVersionResource{Version: "v1", Resource: "pods"}
	_, err = client.Resource(pods).Namespace("ns-01").List(ctx, metav1.ListOptions{LabelSelector: "team"})
	check(err)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
