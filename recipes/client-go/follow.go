// Keeps a copy of a namespace's Pods until ctx ends, in place of polling, a watch loop or a RetryWatcher.
// It needs the list and watch verbs, and waits for as long as they are denied.
// The lister sends no requests and may lag a little, and its Pods are shared, so DeepCopy one before you change it.
package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	listers "k8s.io/client-go/listers/core/v1"
	"k8s.io/client-go/tools/cache"
)

func FollowPods(
	ctx context.Context, client kubernetes.Interface, namespace string, changed, deleted func(*corev1.Pod),
) (listers.PodNamespaceLister, error) {
	factory := informers.NewSharedInformerFactoryWithOptions(client, 0, informers.WithNamespace(namespace))
	pods := factory.Core().V1().Pods()
	_, err := pods.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{
		AddFunc:    func(object any) { changed(object.(*corev1.Pod)) },
		UpdateFunc: func(_, object any) { changed(object.(*corev1.Pod)) },
		DeleteFunc: func(object any) {
			// A deletion that the watch missed arrives wrapped.
			if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
				object = missed.Obj
			}
			if pod, ok := object.(*corev1.Pod); ok {
				deleted(pod)
			}
		},
	})
	if err != nil {
		return nil, err
	}
	factory.Start(ctx.Done())
	if !cache.WaitForCacheSync(ctx.Done(), pods.Informer().HasSynced) {
		return nil, ctx.Err()
	}
	return pods.Lister().Pods(namespace), nil
}
