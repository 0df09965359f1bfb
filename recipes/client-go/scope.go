// Starts an informer for one app's Pods in one namespace and on one node: keep the limits that fit.
// It needs the list and watch verbs. Other Pods are NotFound to the lister, and one that stops matching looks deleted.
package recipes

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
)

func ScopedPodLister(ctx context.Context, client kubernetes.Interface, namespace, node, app string) (listers.PodLister, error) {
	// The selectors apply to every kind from this factory, and most kinds refuse spec.nodeName, so keep it for Pods.
	factory := informers.NewSharedInformerFactoryWithOptions(client, 0,
		informers.WithNamespace(namespace),
		informers.WithTweakListOptions(func(options *metav1.ListOptions) {
			options.FieldSelector = fields.OneTermEqualSelector("spec.nodeName", node).String()
			options.LabelSelector = labels.Set{"app": app}.String()
		}))
	pods := factory.Core().V1().Pods()
	synced := pods.Informer().HasSynced // A factory starts only the informers that were asked for before Start.
	factory.Start(ctx.Done())
	if !cache.WaitForCacheSync(ctx.Done(), synced) {
		return nil, ctx.Err()
	}
	return pods.Lister(), nil
}
