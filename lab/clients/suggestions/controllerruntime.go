package main

import (
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/labels"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/metrics/server"

	recipes "recipes/controller-runtime"
)

var (
	live      = sync.OnceValue(newLive)
	noMetrics = ctrl.Options{Metrics: server.Options{BindAddress: "0"}} // or a manager listens on every address
)

var controllerRuntime = map[string]forms{
	"controller-runtime/backoff": {
		"before": func() any {
			return described(pointers(retriedAtOnce(func() (pods corev1.PodList, err error) {
				err = live().List(ctx, &pods, client.InNamespace(namespace))
				return pods, err
			}).Items))
		},
		"after": func() any { return described(pointers(must(recipes.ListPodsWithBackoff(ctx, live(), namespace)))) },
	},
	"controller-runtime/cache": {
		"before": func() any { return described(read(live(), namespace)) },
		"after":  func() any { return described(pointers(must(recipes.PossiblyStalePods(ctx, live(), namespace)))) },
	},
	"controller-runtime/count": {
		"before": func() any { return len(only(hasTheLabel, read(live(), namespace))) },
		"after": func() any {
			wanted := client.MatchingLabels(must(labels.ConvertSelectorToLabelsMap(argument)))
			return must(recipes.CountPods(ctx, live(), namespace, wanted))
		},
	},
	"controller-runtime/follow": {
		"before": func() any { return keepReading(live(), namespace) },
		"after":  func() any { return keepReading(must(recipes.NewCachedClient(ctx, config(), namespace)), namespace) },
	},
	"controller-runtime/get": {
		"before": func() any { return described(only(hasTheName, read(live(), namespace))) },
		"after":  func() any { return found(must(recipes.FindPod(ctx, live(), namespace, argument))) },
	},
	"controller-runtime/metadata": {
		"before": func() any { return described(read(live(), namespace)) },
		"after":  func() any { return described(pointers(must(recipes.PodMetadata(ctx, live(), namespace)))) },
	},
	"controller-runtime/once": {
		"before": func() any {
			var pods []*corev1.Pod
			for _, name := range strings.Split(argument, ",") {
				pods = append(pods, got(live(), name, &corev1.Pod{}))
			}
			return described(pods)
		},
		"after": func() any {
			return described(must(recipes.FindPods(ctx, live(), namespace, strings.Split(argument+",absent", ","))))
		},
	},
	"controller-runtime/page": {
		"before": func() any { return described(read(live(), "")) },
		"after": func() any {
			var pods []*corev1.Pod
			check(recipes.EachPod(ctx, live(), pageSize, func(pod *corev1.Pod) error {
				pods = append(pods, pod)
				return nil
			}))
			return described(pods)
		},
	},
	"controller-runtime/reuse": {
		"before": func() any {
			return described(repeated(func() *corev1.Pod { return got(newLive(), argument, &corev1.Pod{}) }))
		},
		"after": func() any {
			reader := must(recipes.NewPodReader(config()))
			return described(repeated(func() *corev1.Pod { return must(reader.Read(ctx, namespace, argument)) }))
		},
	},
	"controller-runtime/scope": {
		"before": func() any {
			cached := managed(ctrl.NewManager(config(), noMetrics))
			return keepReporting(func() []string { return described(only(isWanted, read(cached, ""))) })
		},
		"after": func() any {
			return keepReading(managed(recipes.NewScopedManager(config(), noMetrics, namespace, node, app)), "")
		},
	},
	"controller-runtime/select": {
		"before": func() any { return described(only(isWanted, read(live(), ""))) },
		"after":  func() any { return described(pointers(must(recipes.AppPodsOnNode(ctx, live(), namespace, node, app)))) },
	},
	"controller-runtime/stream": {
		"before": func() any {
			withoutWatchList()
			return keepReading(managed(ctrl.NewManager(config(), noMetrics)), namespace)
		},
		"after": func() any {
			withoutWatchList()
			recipes.EnableWatchList()
			return keepReading(managed(ctrl.NewManager(config(), noMetrics)), namespace)
		},
	},
	"controller-runtime/uncached": {
		"before": func() any { return secret(managed(ctrl.NewManager(config(), noMetrics))) },
		"after":  func() any { return secret(managed(recipes.NewManagerWithLiveSecrets(config(), noMetrics))) },
	},
}

func newLive() client.Reader { return must(client.New(config(), client.Options{})) }

func managed(manager ctrl.Manager, err error) client.Reader {
	check(err)
	go func() { check(manager.Start(ctx)) }()
	manager.GetCache().WaitForCacheSync(ctx)
	return manager.GetClient()
}

func read(reader client.Reader, namespace string) []*corev1.Pod {
	var pods corev1.PodList
	check(reader.List(ctx, &pods, client.InNamespace(namespace)))
	return pointers(pods.Items)
}

func keepReading(reader client.Reader, namespace string) any {
	return keepReporting(func() []string { return described(read(reader, namespace)) })
}

func got[T client.Object](reader client.Reader, name string, object T) T {
	check(reader.Get(ctx, client.ObjectKey{Namespace: namespace, Name: name}, object))
	return object
}

func secret(reader client.Reader) []string {
	return described([]*corev1.Secret{got(reader, argument, &corev1.Secret{})})
}
