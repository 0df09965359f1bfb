// Lists only the metadata of Pods, with a client from metadata.NewForConfig. It needs the list verb.
// The reply has no spec or status, though the server still reads whole objects.
package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/metadata"
)

func PodMetadata(ctx context.Context, client metadata.Interface, namespace string) ([]metav1.PartialObjectMetadata, error) {
	pods := corev1.SchemeGroupVersion.WithResource("pods")
	list, err := client.Resource(pods).Namespace(namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return list.Items, nil
}
