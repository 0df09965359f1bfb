// Lists with no limit, and reads through a manager's cache. The tests run it as it is, and as --fix leaves it.
package main

import (
	"context"
	"fmt"
	"os"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"
)

func main() {
	ctx := context.Background()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	manager, err := ctrl.NewManager(config, ctrl.Options{
		Metrics: server.Options{BindAddress: "0"},
	})
	check(err)
	go func() { check(manager.Start(ctx)) }()
	manager.GetCache().WaitForCacheSync(ctx)
	printSizes(ctx, manager.GetClient())

	clientset := kubernetes.NewForConfigOrDie(config)
	fmt.Println(podsOnNodes(ctx, clientset, 3))
	fmt.Println(podsOnNodes(ctx, clientset, 100000))
}

func podsOnNodes(ctx context.Context, clientset kubernetes.Interface, most int) ([]string, error) {
	pods, err := clientset.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	var found []string
	for _, pod := range pods.Items {
		if pod.Spec.NodeName < "node-002" {
			continue
		}
		if found = append(found, pod.Name+" "+pod.Spec.NodeName); len(found) == most {
			break
		}
	}
	return found, nil
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
