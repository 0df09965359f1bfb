// Finds many Pods with one list and a map, in place of a request for each. It needs the list verb.
// All are read at one moment, and it pays only when a good part of the namespace is wanted.
package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func FindPods(ctx context.Context, live client.Reader, namespace string, names []string) ([]*corev1.Pod, error) {
	var pods corev1.PodList
	if err := live.List(ctx, &pods, client.InNamespace(namespace)); err != nil {
		return nil, err
	}
	byName := make(map[string]*corev1.Pod, len(pods.Items))
	for i := range pods.Items {
		byName[pods.Items[i].Name] = &pods.Items[i]
	}
	var found []*corev1.Pod
	for _, name := range names {
		if pod, ok := byName[name]; ok {
			found = append(found, pod)
		}
	}
	return found, nil
}
