// Has the server pick Pods by namespace, node and label, so that only the matches are sent. It needs the list verb.
// Each kind takes only a few fields in a selector, and the server answers 400 to any other.
package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/kubernetes"
)

func AppPodsOnNode(ctx context.Context, client kubernetes.Interface, namespace, node, app string) ([]corev1.Pod, error) {
	pods, err := client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{
		FieldSelector: fields.OneTermEqualSelector("spec.nodeName", node).String(),
		LabelSelector: labels.Set{"app": app}.String(),
	})
	if err != nil {
		return nil, err
	}
	return pods.Items, nil
}
