// Lists Pods from the server's watch cache, which spares etcd on Kubernetes 1.30 and older.
// It needs the list verb and a live reader such as mgr.GetAPIReader().
// The reply may be older than one you have already seen, and any Limit is ignored.
package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func PossiblyStalePods(ctx context.Context, live client.Reader, namespace string) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := live.List(ctx, &pods, &client.ListOptions{Namespace: namespace, Raw: &metav1.ListOptions{ResourceVersion: "0"}})
	return pods.Items, err
}
