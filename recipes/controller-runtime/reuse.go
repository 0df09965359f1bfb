// Builds one client at startup and keeps it, so that calls share its discovery of the server's kinds.
// It needs the get verb. Where there is a manager, keep mgr.GetAPIReader() or mgr.GetClient() and build none.
package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// PodReader is safe for concurrent use.
type PodReader struct{ live client.Reader }

func NewPodReader(config *rest.Config) (*PodReader, error) {
	live, err := client.New(config, client.Options{})
	if err != nil {
		return nil, err
	}
	return &PodReader{live: live}, nil
}

func (r *PodReader) Read(ctx context.Context, namespace, name string) (*corev1.Pod, error) {
	var pod corev1.Pod
	if err := r.live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &pod); err != nil {
		return nil, err
	}
	return &pod, nil
}
