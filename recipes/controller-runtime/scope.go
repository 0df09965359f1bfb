// Builds a manager that caches only one app's Pods in one namespace and on one node: keep the limits that fit.
// It needs controller-runtime v0.16 or later and the list and watch verbs.
// Its client reports other Pods as NotFound, or fails in other namespaces, so read those with mgr.GetAPIReader().
package recipes

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func NewScopedManager(config *rest.Config, options ctrl.Options, namespace, node, app string) (ctrl.Manager, error) {
	options.Cache.ByObject = map[client.Object]cache.ByObject{
		&corev1.Pod{}: {
			Namespaces: map[string]cache.Config{namespace: {}},
			Field:      fields.OneTermEqualSelector("spec.nodeName", node),
			Label:      labels.SelectorFromSet(labels.Set{"app": app}),
		},
	}
	return ctrl.NewManager(config, options)
}
