"""Which gets beside an informer are needed as they are, and which a lister could answer."""

import pytest

GO = """package a

import (
	"context"
	"net/http"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
)

var cs kubernetes.Interface
var ctx context.Context

func start(node string) {
	own := informers.WithTweakListOptions(func(o *metav1.ListOptions) { o.FieldSelector = %s })
	informers.NewSharedInformerFactoryWithOptions(cs, 0, own).Core().V1().Pods().Informer()
}

func save(p *corev1.Pod) { cs.CoreV1().Pods("a").Update(ctx, p.DeepCopy(), metav1.UpdateOptions{}) }
func patchMark(p *corev1.Pod) { cs.CoreV1().Pods(p.Namespace).Patch(ctx, p.Name, "", nil, metav1.PatchOptions{}) }
func unlock() { cs.CoreV1().Pods("a").Delete(ctx, "lock", metav1.DeleteOptions{}) }

func serve(w http.ResponseWriter, r *http.Request) {
	pod, err := cs.CoreV1().Pods("a").Get(ctx, r.Host, metav1.GetOptions{})
	%s
}
"""


@pytest.mark.parametrize(
    ("use", "is_reported"),
    [
        ("println(pod.Status.Phase)", True),
        ("if err != nil { return }\nprintln(pod.Status.Phase)\nunlock()", True),
        ("patchMark(pod)", True),
        ("save(pod)", False),
        ('if pod.Status.Phase == "Failed" { unlock() }', False),
        ('if pod.Name != "" { unlock() }', False),
        ('if apierrors.IsNotFound(err) { println("gone") }', False),
    ],
)
def test_a_get_stays_where_a_write_or_its_absence_matters(repo, use, is_reported):
    repo.write("a.go", GO % ('""', use))
    assert [each["severity"] for each in repo.findings("--select", "KH205")] == ["warning"] * is_reported


@pytest.mark.parametrize(("selector", "is_reported"), [('"spec.nodeName=" + node', True), ('"status.phase=x"', False)])
def test_an_informer_on_its_own_nodes_pods_counts(repo, selector, is_reported):
    repo.write("a.go", GO % (selector, "println(pod.Status.Phase)"))
    assert bool(repo.found("--select", "KH205")) == is_reported


@pytest.mark.parametrize(
    ("before", "is_reported"),
    [
        ("restart(wanted.Name)", False),
        ('cs.CoreV1().Pods("a").Update(ctx, wanted, metav1.UpdateOptions{})', False),
        ("if r.Close { restart(wanted.Name) }", False),
        ("if r.Close { restart(wanted.Name); return }", True),
        ("restart(r.Host)", True),
        ("println(wanted.Name)", True),
        ('cs.CoreV1().Secrets("a").Update(ctx, nil, metav1.UpdateOptions{})', True),
    ],
)
def test_a_get_stays_where_it_reads_back_a_write(repo, before, is_reported):
    helper = "\nvar wanted *corev1.Pod\n\nfunc restart(name string) { unlock() }\n"
    text = (GO % ('""', "println(pod.Status.Phase)")).replace("ctx, r.Host", "ctx, wanted.Name")
    repo.write("a.go", text.replace("\tpod, err :=", f"\t{before}\n\tpod, err :=") + helper)
    assert bool(repo.found("--select", "KH205")) == is_reported
