// Retries a failed list until ctx ends, after pauses that double up to 20-40 s and differ between replicas.
// It needs the list verb. The same loop serves to open a watch.
package recipes

import (
	"context"
	"errors"
	"log"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/kubernetes"
)

func ListPodsWithBackoff(ctx context.Context, client kubernetes.Interface, namespace string) ([]corev1.Pod, error) {
	for pause := 500 * time.Millisecond; ; pause = min(2*pause, 20*time.Second) {
		pods, err := client.CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{})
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
