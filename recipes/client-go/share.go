// Serves several users from one informer, so that the server sends each Pod once. It needs the list and watch verbs.
// All users see the same objects, so DeepCopy one before you change it.
package recipes

import (
	"context"

	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

func SharePods(ctx context.Context, client kubernetes.Interface, namespace string, users ...cache.ResourceEventHandler) error {
	// A factory keeps one informer for each kind, and two factories share nothing.
	factory := informers.NewSharedInformerFactoryWithOptions(client, 0, informers.WithNamespace(namespace))
	pods := factory.Core().V1().Pods().Informer()
	var synced []cache.InformerSynced
	for _, user := range users {
		registration, err := pods.AddEventHandler(user)
		if err != nil {
			return err
		}
		synced = append(synced, registration.HasSynced)
	}
	factory.Start(ctx.Done())
	if !cache.WaitForCacheSync(ctx.Done(), synced...) {
		return ctx.Err()
	}
	return nil
}
