// Reads through wrangler's controllers, live and from their caches.
package main

import (
	"context"
	"os"

	"github.com/rancher/lasso/pkg/controller"
	"github.com/rancher/wrangler/v3/pkg/generated/controllers/apps"
	"github.com/rancher/wrangler/v3/pkg/generated/controllers/core"
	"github.com/rancher/wrangler/v3/pkg/schemes"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/tools/clientcmd"
)

func main() {
	ctx := context.Background()
	config, err := clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG"))
	check(err)

	inOne, err := core.NewFactoryFromConfigWithNamespace(config, "ns-01")
	check(err)
	secrets := inOne.Core().V1().Secret().Cache()
	check(inOne.Start(ctx, 1))
	_, err = secrets.List("ns-01", labels.Everything())
	check(err)

	shared, err := controller.NewSharedControllerFactoryFromConfig(config, schemes.All)
	check(err)
	options := &apps.FactoryOptions{Namespace: "ignored", SharedControllerFactory: shared}
	whole := apps.NewFactoryFromConfigWithOptionsOrDie(config, options)
	whole.Apps().V1().Deployment().OnChange(ctx, "idle", func(_ string, d *appsv1.Deployment) (*appsv1.Deployment, error) {
		return d, nil
	})
	check(whole.Start(ctx, 1))

	_, err = inOne.Core().V1().Pod().List("", metav1.ListOptions{LabelSelector: "app=app-001"})
	check(err)
	_, err = inOne.Core().V1().Namespace().List(metav1.ListOptions{ResourceVersion: "0"})
	check(err)
	_, err = inOne.Core().V1().ConfigMap().Get("ns-01", "obj-000001", metav1.GetOptions{})
	check(err)
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}
