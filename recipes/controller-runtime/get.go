// Fetches one Pod by name, and gives nil if there is none.
// With a live reader such as mgr.GetAPIReader() it needs the get verb, which list does not include.
package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func FindPod(ctx context.Context, live client.Reader, namespace, name string) (*corev1.Pod, error) {
	var pod corev1.Pod
	if err := live.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, &pod); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	return &pod, nil
}
