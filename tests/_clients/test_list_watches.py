"""An informer asks for what its ListWatch does, however that is built."""

from tests._execution.shipping import cost, write

OWN_HELPER = """package main

import (
	"context"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
)

func listWatch(c cache.Getter, resource, namespace string, selector labels.Selector) *cache.ListWatch {
	list := func(options metav1.ListOptions) (runtime.Object, error) {
		options.LabelSelector = selector.String()
		request := c.Get().Namespace(namespace).Resource(resource)
		return request.VersionedParams(&options, metav1.ParameterCodec).Do(context.TODO()).Get()
	}
	return &cache.ListWatch{ListFunc: list}
}

func main() {
	rest := kubernetes.NewForConfigOrDie(nil).CoreV1().RESTClient()
	pods := listWatch(rest, "pods", metav1.NamespaceAll, labels.Everything())
	secrets := listWatch(rest, "secrets", "own", labels.SelectorFromSet(labels.Set{"app": "a"}))
	go cache.NewSharedInformer(pods, &corev1.Pod{}, 0).Run(nil)
	cache.NewSharedInformer(secrets, &corev1.Secret{}, 0).Run(nil)
}
"""


def test_a_rest_chain_in_a_helper_is_read_for_each_informer(repo):
    write(repo, {"main.go": OWN_HELPER})
    informers = [each for each in cost(repo)["requests"] if each["line"] in (27, 28)]
    assert [each["url"] for each in informers] == [
        "/api/v1/pods?limit=500&resourceVersion=0",
        "/api/v1/namespaces/own/secrets?labelSelector=app%3Da&limit=500&resourceVersion=0",
    ]
