// Runs a Go recipe, or the naive code that it replaces, and prints what it sees as lines of JSON.
// Arguments: the fields of a Job in lab/suggestions/job.py, whose constants are repeated here.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
)

const (
	node, app = "node-a", "web"
	pageSize  = 20
	calls     = 5
)

// Forms has "before" and "after", each of which gives what the program saw.
type forms map[string]func() any

var (
	ctx                               = context.Background()
	recipe, form, namespace, argument = os.Args[1], os.Args[2], os.Args[3], os.Args[4]
)

func main() {
	for _, library := range []map[string]forms{clientGo, controllerRuntime, etcd} {
		if run := library[recipe][form]; run != nil {
			report(run())
			return
		}
	}
	log.Fatalf("nothing runs %s (%s)", recipe, form)
}

func config() *rest.Config {
	return must(clientcmd.BuildConfigFromFlags("", os.Getenv("KUBECONFIG")))
}

// Before client-go v0.35 this was the default.
func withoutWatchList() {
	check(os.Setenv("KUBE_FEATURE_WatchListClient", "false"))
}

func isWanted(pod *corev1.Pod) bool {
	return pod.Namespace == namespace && pod.Spec.NodeName == node && pod.Labels["app"] == app
}

func hasTheName(pod *corev1.Pod) bool { return pod.Name == argument }

func hasTheLabel(pod *corev1.Pod) bool { return argument == "" || "app="+pod.Labels["app"] == argument }

func only(keep func(*corev1.Pod) bool, pods []*corev1.Pod) []*corev1.Pod {
	return slices.DeleteFunc(pods, func(pod *corev1.Pod) bool { return !keep(pod) })
}

func pointers[T any](values []T) (all []*T) {
	for i := range values {
		all = append(all, &values[i])
	}
	return all
}

func found(pod *corev1.Pod) []string {
	if pod == nil {
		return []string{}
	}
	return described([]*corev1.Pod{pod})
}

func described[T metav1.Object](objects []T) []string {
	all := []string{}
	for _, object := range objects {
		all = append(all, object.GetName()+"@"+object.GetLabels()["step"])
	}
	slices.Sort(all)
	return all
}

func repeated[T any](call func() T) (all []T) {
	for range calls {
		all = append(all, call())
	}
	return all
}

func retriedAtOnce[T any](call func() (T, error)) T {
	for {
		if value, err := call(); err == nil {
			return value
		}
	}
}

func keepReporting(look func() []string) any {
	var last []string
	for ; ; time.Sleep(50 * time.Millisecond) {
		if seen := look(); !slices.Equal(seen, last) {
			report(seen)
			last = seen
		}
	}
}

func report(seen any) {
	fmt.Println(string(must(json.Marshal(seen))))
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}
