// Lists only the metadata of Pods: the reply has no spec or status, though the server still reads whole objects.
// It needs the list verb and a live reader such as mgr.GetAPIReader(), as the cached client would start an informer.
package recipes

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func PodMetadata(ctx context.Context, live client.Reader, namespace string) ([]metav1.PartialObjectMetadata, error) {
	var pods metav1.PartialObjectMetadataList
	pods.SetGroupVersionKind(corev1.SchemeGroupVersion.WithKind("PodList"))
	err := live.List(ctx, &pods, client.InNamespace(namespace))
	return pods.Items, err
}
