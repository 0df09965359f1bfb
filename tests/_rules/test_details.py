"""Small programs in which a detail decides whether, where or how gravely a call is reported."""

import pytest

GO = """package main

import (
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/informers"
	coreinformers "k8s.io/client-go/informers/core/v1"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
)

var cs kubernetes.Interface

func run(namespaces, jobs []string) error {
%s
}
"""
PYTHON = "import functools, math, time\nfrom kubernetes import client\ncore = client.CoreV1Api()\n%s"


def judged(repo, code, *arguments):
    repo.write(*(("a.py", PYTHON % code) if "core." in code else ("a.go", GO % code)))
    return [f"{each['code']} {each['severity']}" for each in repo.findings(*arguments)]


@pytest.mark.parametrize(("bound", "found"), [("float('inf')", "KH202"), ("math.inf", "KH202"), ("3", "KH101")])
def test_a_count_of_rounds_that_may_be_infinite_is_no_end(repo, bound, found):
    code = f"n, most = 0, {bound}\nwhile n < most:\n    print(core.list_node())\n    time.sleep(60)\n    n += 1"
    assert judged(repo, code, "--kube-version", "1.30") == [f"{found} warning"]


def test_an_error_that_is_assigned_again_is_no_stored_result(repo):
    code = """err := prepare()
if err != nil { return err }
for range time.Tick(time.Second) { _, err = cs.CoreV1().Nodes().List(ctx, metav1.ListOptions{}) }"""
    assert judged(repo, code, "--select", "KH202") == ["KH202 error"]


def test_nested_loops_do_not_make_a_small_list_a_warning(repo):
    code = """for range time.Tick(time.Minute) { for _, job := range jobs {
for _, ns := range namespaces { use(cs.CoreV1().Services(ns).List(ctx, metav1.ListOptions{LabelSelector: "a"})) }
} }"""
    assert judged(repo, code, "--select", "KH202") == ["KH202 note"]


@pytest.mark.parametrize(("around", "severity"), [("for range time.Tick(10 * time.Second)", "warning"), ("", "note")])
def test_all_events_for_each_item_on_a_timer(repo, around, severity):
    code = '%s { for _, job := range jobs { use(cs.CoreV1().Events("a").List(ctx, metav1.ListOptions{})) } }'
    assert judged(repo, code % around, "--select", "KH105") == [f"KH105 {severity}"]


@pytest.mark.parametrize(("on_change", "severity"), [("return nil", "note"), ("use(event)", "warning")])
def test_a_watch_that_only_waits_may_replay(repo, on_change, severity):
    code = """w, _ := watchtools.NewRetryWatcher(version, &cache.ListWatch{
WatchFunc: func(_ metav1.ListOptions) (watch.Interface, error) {
return cs.CoreV1().Nodes().Watch(ctx, metav1.ListOptions{FieldSelector: "metadata.name=a"})
}})
for event := range w.ResultChan() { switch event.Type { case watch.Added, watch.Modified: %s } }
return nil"""
    assert judged(repo, code % on_change) == [f"KH305 {severity}"]


@pytest.mark.parametrize(("namespace", "found"), [('""', ["KH302 warning"]), ('"own"', [])])
def test_a_group_has_its_own_scope(repo, namespace, found):
    code = f"""factory := informers.NewSharedInformerFactory(cs, 0)
coreinformers.New(factory, {namespace}, nil).Secrets().Informer()"""
    assert judged(repo, code, "--select", "KH302") == found
    assert len(repo.run("cost", "--format", "json").json["requests"]) == 1


def test_a_factory_from_a_constructor_that_is_called_again_and_again(repo):
    code = "for range time.Tick(time.Minute) { newFactory().Core().V1().Pods().Informer() }\n}\n"
    code += "func newFactory() informers.SharedInformerFactory {\nreturn informers.NewSharedInformerFactory(cs, 0)"
    assert judged(repo, code, "--select", "KH304") == ["KH304 error"]


@pytest.mark.parametrize(("read", "found"), [("pod.Name, pod.Labels", "KH108"), ("pod.Name, pod.Spec", "KH104")])
def test_a_list_that_is_read_for_metadata_alone(repo, read, found):
    code = 'pods, _ := cs.CoreV1().Pods("").List(ctx, metav1.ListOptions{})\nfor _, pod := range pods.Items { use(%s) }'
    assert judged(repo, code % read, "--kube-version", "1.34") == [f"{found} warning"]


HANDED_ON = """def keep(send):
    while True:%s
        try:
            return send()
        except Exception as error:
            print(error)

def start():
    keep(functools.partial(core.list_namespaced_pod, "a"))%s
"""


def test_a_retry_of_a_method_that_is_handed_on_stands_at_its_loop(repo):
    repo.write("a.py", PYTHON % (HANDED_ON % ("", "")))
    assert repo.found("--select", "KH203") == ["a.py:5 KH203"]


@pytest.mark.parametrize(
    "comments", [("  # kubeheft: ignore[KH203] local", ""), ("", "  # kubeheft: ignore[KH203] local")]
)
def test_a_comment_at_the_loop_or_at_the_method_suppresses_it(repo, comments):
    repo.write("a.py", PYTHON % (HANDED_ON % comments))
    result = repo.run("check", "--select", "KH203")
    assert (result.status, "unused" in result.out + result.err) == (0, False)


def test_a_result_kept_in_a_container_of_the_caller_is_listed_once(repo):
    code = """def pods(kept):
    if "pods" not in kept:
        kept["pods"] = core.list_namespaced_pod("a")
    return kept["pods"]

def run(jobs, kept):
    for job in jobs:
        print(job, pods(kept))"""
    assert judged(repo, code) == ["KH101 note"]
    assert judged(repo, code.replace('"pods" not in kept', "True")) == ["KH201 note"]


@pytest.mark.parametrize("channel", ["configUpdates", "jobs"])
def test_an_informer_for_each_message_is_a_duplicate_whatever_the_channel_is_called(repo, channel):
    code = "for { select { case <-%s: informers.NewSharedInformerFactory(cs, 0).Core().V1().Pods().Informer() } }"
    assert judged(repo, code % channel, "--select", "KH304") == ["KH304 error"]


def test_a_tweak_that_guards_against_nil_and_appends(repo):
    code = """coreinformers.NewFilteredPodInformer(cs, "", 0, nil, func(o *metav1.ListOptions) {
if o == nil { o = &metav1.ListOptions{} }
o.FieldSelector = o.FieldSelector + "spec.nodeName=" + node
})"""
    repo.write("a.go", GO % code)
    [entry] = repo.run("cost", "--format", "json").json["requests"]
    assert entry["url"] == "/api/v1/pods?fieldSelector=spec.nodeName%3D{?}&limit=500&resourceVersion=0"


@pytest.mark.parametrize(("more", "found"), [("", ["KH302 error"]), ("use(kept.List(labels.Everything()))", [])])
def test_a_lister_made_from_the_indexer_shows_what_an_informer_is_for(repo, more, found):
    code = """informer := coreinformers.NewNodeInformer(cs, 0, nil)
kept := listers.NewNodeLister(informer.GetIndexer())
kept.Get(os.Getenv("NODE_NAME"))
"""
    imports = '"time"\n"os"\n"k8s.io/apimachinery/pkg/labels"\nlisters "k8s.io/client-go/listers/core/v1"'
    repo.write("a.go", GO.replace('"time"', imports) % (code + more))
    assert [f"{each['code']} {each['severity']}" for each in repo.findings("--select", "KH302")] == found


@pytest.mark.parametrize(("test", "is_tight"), [("lines.Scan()", False), ("", True)])
def test_a_loop_that_waits_for_the_next_line_is_no_retry(repo, test, is_tight):
    code = f"""lines := bufio.NewScanner(os.Stdin)
for {test} {{
pods, err := cs.CoreV1().Pods("a").List(ctx, metav1.ListOptions{{}})
if err != nil {{ continue }}
use(pods)
}}"""
    repo.write("a.go", (GO % code).replace('"time"', '"bufio"\n"os"'))
    assert bool(repo.found("--select", "KH203")) == is_tight
