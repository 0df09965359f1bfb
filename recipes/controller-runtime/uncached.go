// Builds a manager whose client reads Secrets from the server, so that a Get starts no informer for all of them.
// It needs controller-runtime v0.15 or later and the get verb, or list for a List.
// Each read is now a request, and Owns or Watches on Secrets still starts the informer.
package recipes

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func NewManagerWithLiveSecrets(config *rest.Config, options ctrl.Options) (ctrl.Manager, error) {
	options.Client.Cache = &client.CacheOptions{DisableFor: []client.Object{&corev1.Secret{}}}
	return ctrl.NewManager(config, options)
}
