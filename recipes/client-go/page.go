// Walks all Pods in pages (500 is a usual size), so that no reply holds them all. It needs the list verb.
// If the walk outlasts its continue token it goes on from the same Pod, and the rest then shows a later moment.
package recipes

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

func EachPod(ctx context.Context, client kubernetes.Interface, pageSize int64, visit func(*corev1.Pod) error) error {
	options := metav1.ListOptions{Limit: pageSize}
	for {
		page, err := client.CoreV1().Pods(metav1.NamespaceAll).List(ctx, options)
		// The server refuses an expired token with a fresh one for the same place.
		var refusal *apierrors.StatusError
		if errors.As(err, &refusal) && refusal.ErrStatus.Continue != "" {
			options.Continue = refusal.ErrStatus.Continue
			continue
		}
		if err != nil {
			return err
		}
		for i := range page.Items {
			if err := visit(&page.Items[i]); err != nil {
				return err
			}
		}
		if page.Continue == "" {
			return nil
		}
		options.Continue = page.Continue
	}
}
