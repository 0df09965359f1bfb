// Starts many Secret informers at once. Arguments: how many, and the content type.
package main

import (
	"context"
	"os"
	"strconv"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	ctx := context.Background()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	count, err := strconv.Atoi(os.Args[1])
	check(err)
	config.ContentType = os.Args[2]
	config.DisableCompression = true
	config.QPS = -1

	var synced sync.WaitGroup
	for range count {
		synced.Go(func() {
			factory := informers.NewSharedInformerFactoryWithOptions(kubernetes.NewForConfigOrDie(config), 0,
				informers.WithTransform(dropData))
			factory.Core().V1().Secrets().Informer()
			factory.Start(ctx.Done())
			factory.WaitForCacheSync(ctx.Done())
		})
	}
	synced.Wait()
}

// dropData keeps this process small. It changes nothing for the server.
func dropData(object any) (any, error) {
	object.(*corev1.Secret).Data = nil
	return object, nil
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
