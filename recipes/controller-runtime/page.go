// Walks all Pods in pages (500 is a usual size), so that no reply holds them all.
// It needs the list verb and a live reader such as mgr.GetAPIReader(), as the cached client cannot page.
// If the walk outlasts its continue token it goes on from the same Pod, and the rest then shows a later moment.
package recipes

import (
	"context"
	"errors"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func EachPod(ctx context.Context, live client.Reader, pageSize int64, visit func(*corev1.Pod) error) error {
	token := ""
	for {
		var page corev1.PodList
		err := live.List(ctx, &page, client.Limit(pageSize), client.Continue(token))
		// The server refuses an expired token with a fresh one for the same place.
		var refusal *apierrors.StatusError
		if errors.As(err, &refusal) && refusal.ErrStatus.Continue != "" {
			token = refusal.ErrStatus.Continue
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
		if token = page.Continue; token == "" {
			return nil
		}
	}
}
