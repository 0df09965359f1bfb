// Counts Pods by fetching one and reading how many remain. It needs the list verb.
// With a selector the server does not say how many remain, and the rest is then counted in pages.
package recipes

import (
	"context"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

func CountPods(ctx context.Context, client kubernetes.Interface, namespace, labelSelector string) (int64, error) {
	var count int64
	options := metav1.ListOptions{LabelSelector: labelSelector, Limit: 1}
	for {
		page, err := client.CoreV1().Pods(namespace).List(ctx, options)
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
		options.Limit, options.Continue = 500, page.Continue
	}
}
