// Retries a failed list until ctx ends, after pauses that double up to 20-40 s and differ between replicas.
// It needs the list verb. In Reconcile, return the error instead, as the work queue backs off for you.
package recipes

import (
	"context"
	"errors"
	"log"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func ListPodsWithBackoff(ctx context.Context, live client.Reader, namespace string) ([]corev1.Pod, error) {
	for pause := 500 * time.Millisecond; ; pause = min(2*pause, 20*time.Second) {
		var pods corev1.PodList
		err := live.List(ctx, &pods, client.InNamespace(namespace))
		if err == nil {
			return pods.Items, nil
		}
		log.Printf("listing Pods: %v", err)
		select {
		case <-ctx.Done():
			return nil, errors.Join(ctx.Err(), err)
		case <-time.After(wait.Jitter(pause, 1)):
		}
	}
}
