package main

import (
	"context"
	"maps"
	"slices"
	"strings"
	"sync"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/discovery"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/metadata"
	"k8s.io/client-go/restmapper"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"

	recipes "recipes/client-go"
)

var typed = sync.OnceValue(func() kubernetes.Interface { return must(kubernetes.NewForConfig(config())) })

var clientGo = map[string]forms{
	"client-go/backoff": {
		"before": func() any {
			return described(pointers(retriedAtOnce(func() (*corev1.PodList, error) {
				return typed().CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{})
			}).Items))
		},
		"after": func() any { return described(pointers(must(recipes.ListPodsWithBackoff(ctx, typed(), namespace)))) },
	},
	"client-go/cache": {
		"before": func() any { return described(listed(namespace)) },
		"after":  func() any { return described(pointers(must(recipes.PossiblyStalePods(ctx, typed(), namespace)))) },
	},
	"client-go/count": {
		"before": func() any { return len(only(hasTheLabel, listed(namespace))) },
		"after":  func() any { return must(recipes.CountPods(ctx, typed(), namespace, argument)) },
	},
	"client-go/follow": {
		"before": func() any { return keepReporting(func() []string { return described(listed(namespace)) }) },
		"after": func() any {
			var told user
			lister := must(recipes.FollowPods(ctx, typed(), namespace, told.changed, told.deleted))
			return keepReporting(func() []string {
				return agreed(described(must(lister.List(labels.Everything()))), told.seen())
			})
		},
	},
	"client-go/forward": {
		"before": func() any {
			withoutWatchList() // With it, an informer whose options are dropped waits for a bookmark that never comes.
			return informed(droppingOptions())
		},
		"after": func() any { return informed(recipes.PodListWatch(typed(), namespace, "app="+app)) },
		// The harm that the recipe's comment warns of.
		"retry-dropping":   func() any { return retryWatched(droppingOptions()) },
		"retry-forwarding": func() any { return retryWatched(recipes.PodListWatch(typed(), namespace, "app="+app)) },
	},
	"client-go/get": {
		"before": func() any { return described(only(hasTheName, listed(namespace))) },
		"after":  func() any { return found(must(recipes.FindPod(ctx, typed(), namespace, argument))) },
	},
	"client-go/metadata": {
		"before": func() any { return described(listed(namespace)) },
		"after": func() any {
			return described(pointers(must(recipes.PodMetadata(ctx, must(metadata.NewForConfig(config())), namespace))))
		},
	},
	"client-go/once": {
		"before": func() any {
			var pods []*corev1.Pod
			for _, name := range strings.Split(argument, ",") {
				pods = append(pods, must(typed().CoreV1().Pods(namespace).Get(ctx, name, metav1.GetOptions{})))
			}
			return described(pods)
		},
		"after": func() any {
			return described(must(recipes.FindPods(ctx, typed(), namespace, strings.Split(argument+",absent", ","))))
		},
	},
	"client-go/page": {
		"before": func() any { return described(listed(metav1.NamespaceAll)) },
		"after": func() any {
			var pods []*corev1.Pod
			check(recipes.EachPod(ctx, typed(), pageSize, func(pod *corev1.Pod) error {
				pods = append(pods, pod)
				return nil
			}))
			return described(pods)
		},
	},
	"client-go/reuse": {
		"before": func() any {
			return described(repeated(func() *unstructured.Unstructured {
				groups := must(restmapper.GetAPIGroupResources(must(discovery.NewDiscoveryClientForConfig(config()))))
				mapping := must(restmapper.NewDiscoveryRESTMapper(groups).RESTMapping(schema.GroupKind{Kind: "Pod"}))
				pods := must(dynamic.NewForConfig(config())).Resource(mapping.Resource).Namespace(namespace)
				return must(pods.Get(ctx, argument, metav1.GetOptions{}))
			}))
		},
		"after": func() any {
			clients := must(recipes.NewClients(config()))
			return described(repeated(func() *unstructured.Unstructured {
				return must(clients.Get(ctx, schema.GroupKind{Kind: "Pod"}, namespace, argument))
			}))
		},
	},
	"client-go/scope": {
		"before": func() any {
			pods := stored(metav1.NamespaceAll)
			return keepReporting(func() []string { return described(only(isWanted, pods())) })
		},
		"after": func() any {
			lister := must(recipes.ScopedPodLister(ctx, typed(), namespace, node, app))
			return keepReporting(func() []string { return described(must(lister.List(labels.Everything()))) })
		},
	},
	"client-go/select": {
		"before": func() any { return described(only(isWanted, listed(metav1.NamespaceAll))) },
		"after": func() any {
			return described(pointers(must(recipes.AppPodsOnNode(ctx, typed(), namespace, node, app))))
		},
	},
	"client-go/share": {
		"before": func() any {
			first, second := stored(namespace), stored(namespace)
			return keepReporting(func() []string { return agreed(described(first()), described(second())) })
		},
		"after": func() any {
			var first, second user
			check(recipes.SharePods(ctx, typed(), namespace, &first, &second))
			return keepReporting(func() []string { return agreed(first.seen(), second.seen()) })
		},
	},
	"client-go/stream": {
		"before": func() any {
			withoutWatchList()
			pods := stored(namespace)
			return keepReporting(func() []string { return described(pods()) })
		},
		"after": func() any {
			withoutWatchList()
			recipes.EnableWatchList()
			pods := stored(namespace)
			return keepReporting(func() []string { return described(pods()) })
		},
	},
}

func listed(namespace string) []*corev1.Pod {
	return pointers(must(typed().CoreV1().Pods(namespace).List(ctx, metav1.ListOptions{})).Items)
}

// Starts an informer of its own.
func stored(namespace string) func() []*corev1.Pod {
	factory := informers.NewSharedInformerFactoryWithOptions(typed(), 0, informers.WithNamespace(namespace))
	lister := factory.Core().V1().Pods().Lister()
	factory.Start(ctx.Done())
	return func() []*corev1.Pod { return must(lister.List(labels.Everything())) }
}

func droppingOptions() *cache.ListWatch {
	pods, own := typed().CoreV1().Pods(namespace), metav1.ListOptions{LabelSelector: "app=" + app}
	return &cache.ListWatch{
		ListWithContextFunc: func(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
			return pods.List(ctx, own)
		},
		WatchFuncWithContext: func(ctx context.Context, _ metav1.ListOptions) (watch.Interface, error) {
			return pods.Watch(ctx, own)
		},
	}
}

func informed(source *cache.ListWatch) any {
	var told user
	informer := cache.NewSharedInformer(source, &corev1.Pod{}, 0)
	must(informer.AddEventHandler(&told))
	go informer.RunWithContext(ctx)
	return keepReporting(told.seen)
}

// Reports the types of the events so far, and returns if the watcher gives up.
func retryWatched(source *cache.ListWatch) any {
	var types []watch.EventType
	for event := range must(watchtools.NewRetryWatcherWithContext(ctx, "1", source)).ResultChan() {
		types = append(types, event.Type)
		report(types)
	}
	return types
}

func agreed(first, second []string) []string {
	if !slices.Equal(first, second) {
		return nil
	}
	return first
}

// A user knows only the Pods that its handlers were told of.
type user struct {
	lock sync.Mutex
	pods map[string]*corev1.Pod
}

func (u *user) changed(pod *corev1.Pod) {
	u.lock.Lock()
	defer u.lock.Unlock()
	if u.pods == nil {
		u.pods = map[string]*corev1.Pod{}
	}
	u.pods[pod.Name] = pod
}

func (u *user) deleted(pod *corev1.Pod) {
	u.lock.Lock()
	defer u.lock.Unlock()
	delete(u.pods, pod.Name)
}

func (u *user) seen() []string {
	u.lock.Lock()
	defer u.lock.Unlock()
	return described(slices.Collect(maps.Values(u.pods)))
}

func (u *user) OnAdd(object any, _ bool) { u.changed(object.(*corev1.Pod)) }

func (u *user) OnUpdate(_, object any) { u.changed(object.(*corev1.Pod)) }

func (u *user) OnDelete(object any) {
	if missed, ok := object.(cache.DeletedFinalStateUnknown); ok {
		object = missed.Obj
	}
	u.deleted(object.(*corev1.Pod))
}
