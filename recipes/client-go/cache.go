// Lists Pods from the server's watch cache, which spares etcd on Kubernetes 1.30 and older. It needs the list verb.
// The reply may be older than one you have already seen, and any Limit is ignored.
package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

func PossiblyStalePods(ctx context.Context, client kubernetes.Interface, namespace string) ([]corev1.Pod, error) {
	pods, err := client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{ResourceVersion: "0"})
	if err != nil {
		return nil, err
	}
	return pods.Items, nil
}
