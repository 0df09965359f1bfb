// Syncs informers from two factories and a ListWatch, then reads a lister, which sends nothing.
package main

import (
	"context"
	"os"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	ctx := context.Background()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)
	clients := kubernetes.NewForConfigOrDie(config)

	everything := informers.NewSharedInformerFactory(clients, 0)
	pods := everything.Core().V1().Pods().Lister()
	everything.Start(ctx.Done())
	everything.WaitForCacheSync(ctx.Done())

	narrow := informers.NewSharedInformerFactoryWithOptions(clients, 0, informers.WithNamespace("ns-01"),
		informers.WithTweakListOptions(func(options *metav1.ListOptions) { options.LabelSelector = "team=platform" }))
	narrow.Core().V1().Secrets().Informer()
	narrow.Start(ctx.Done())
	narrow.WaitForCacheSync(ctx.Done())

	source := cache.NewListWatchFromClient(clients.CoreV1().RESTClient(), "configmaps", "ns-02", fields.Everything())
	configMaps := cache.NewSharedInformer(source, &corev1.ConfigMap{}, 0)
	go configMaps.Run(ctx.Done())
	cache.WaitForCacheSync(ctx.Done(), configMaps.HasSynced)

	_, err = pods.List(labels.Everything())
	check(err)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
