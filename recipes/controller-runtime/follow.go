// Gives a client that reads a namespace's Pods from a local copy until ctx ends, as a manager's GetClient() does.
// It needs the list and watch verbs, and waits for as long as they are denied.
// Reads may lag behind your own writes, and fail outside the namespace.
package recipes

import (
	"context"
	"log"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func NewCachedClient(ctx context.Context, config *rest.Config, namespace string) (client.Client, error) {
	local, err := cache.New(config, cache.Options{DefaultNamespaces: map[string]cache.Config{namespace: {}}})
	if err != nil {
		return nil, err
	}
	// Any other kind gets an informer when it is first read.
	if _, err := local.GetInformer(ctx, &corev1.Pod{}); err != nil {
		return nil, err
	}
	go func() {
		if err := local.Start(ctx); err != nil {
			log.Printf("running the cache: %v", err)
		}
	}()
	if !local.WaitForCacheSync(ctx) {
		return nil, ctx.Err()
	}
	return client.New(config, client.Options{Cache: &client.CacheOptions{Reader: local}})
}
