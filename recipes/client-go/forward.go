// Adds a selector to an informer's options and passes the rest on, so that its watches resume and do not replay.
// It needs client-go v0.33 or later and the list and watch verbs.
// Do not give it to a RetryWatcher that starts from a made-up version such as "1", which then stops for good.
package recipes

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

func PodListWatch(client kubernetes.Interface, namespace, labelSelector string) *cache.ListWatch {
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, options metav1.ListOptions) (runtime.Object, error) {
			options.LabelSelector = labelSelector
			return client.CoreV1().Pods(namespace).List(ctx, options)
		},
		WatchFuncWithContext: func(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
			options.LabelSelector = labelSelector
			return client.CoreV1().Pods(namespace).Watch(ctx, options)
		},
	}
}
