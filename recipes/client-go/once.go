// Finds many Pods with one list and a map, in place of a request for each. It needs the list verb.
// All are read at one moment, and it pays only when a good part of the namespace is wanted.
package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

func FindPods(ctx context.Context, client kubernetes.Interface, namespace string, names []string) ([]*corev1.Pod, error) {
	pods, err := client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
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
