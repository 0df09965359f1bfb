// Builds requests on a RESTClient.
package main

import (
	"context"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	ctx := context.Background()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	rest := kubernetes.NewForConfigOrDie(config).CoreV1().RESTClient()

	options := metav1.ListOptions{FieldSelector: "status.phase=Running"}
	check(rest.Get().Resource("pods").VersionedParams(&options, scheme.ParameterCodec).Do(ctx).Error())
	check(rest.Get().Namespace("ns-01").Resource("secrets").Param("resourceVersion", "0").Do(ctx).Error())
	check(rest.Get().AbsPath("/apis/apps/v1/deployments").Do(ctx).Error())
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
