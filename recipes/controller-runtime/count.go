// Counts Pods by fetching one and reading how many remain.
// It needs the list verb and a live reader such as mgr.GetAPIReader(), as the cached client cannot count so.
// With labels to match the server does not say how many remain, and the rest is then counted in pages.
package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func CountPods(ctx context.Context, live client.Reader, namespace string, labels client.MatchingLabels) (int64, error) {
	var count int64
	limit, token := int64(1), ""
	for {
		var page corev1.PodList
		err := live.List(ctx, &page, client.InNamespace(namespace), labels, client.Limit(limit), client.Continue(token))
		if err != nil {
			return 0, err
		}
		count += int64(len(page.Items))
		if page.RemainingItemCount != nil {
			return count + *page.RemainingItemCount, nil
		}
		if page.Continue == "" {
			return count, nil
		}
		limit, token = 500, page.Continue
	}
}
