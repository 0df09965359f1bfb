// Has the server pick Pods by namespace, node and label, so that only the matches are sent.
// It needs the list verb and a live reader such as mgr.GetAPIReader(): the cached client wants an index for a field.
// Each kind takes only a few fields in a selector, and the server answers 400 to any other.
package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func AppPodsOnNode(ctx context.Context, live client.Reader, namespace, node, app string) ([]corev1.Pod, error) {
	var pods corev1.PodList
	err := live.List(ctx, &pods,
		client.InNamespace(namespace),
		client.MatchingFields{"spec.nodeName": node},
		client.MatchingLabels{"app": app})
	return pods.Items, err
}
