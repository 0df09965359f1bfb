"""Advice that would break a program is not given. tests/cluster/recipes/test_traps.py shows each breakage."""

import pytest

from tests._execution.shipping import go_main, listing, workload, write
from tests.samples import ALL_PODS, GO_MOD, go_informer, python

OPERATOR = """\
import kopf

@kopf.on.startup()
def configure(settings, **_):
    settings.posting.enabled = False

@kopf.on.event("pods")
def on_pod(name, **_):
    print(name)
"""
COUNT = """\
from lightkube import Client
from lightkube.resources.core_v1 import Pod

def count():
    return len(list(Client().list(Pod, namespace="*")))
"""


@pytest.mark.parametrize("versions", [[], ["--kube-version", "1.33"], ["--kube-version", ">=1.32"]])
def test_kopf_is_not_told_to_stream_where_a_server_may_refuse(repo, versions):
    repo.write("operator.py", OPERATOR)
    assert repo.findings("--select", "KH301", *versions) == []


def test_kopf_is_told_that_it_has_no_fallback(repo):
    repo.write("operator.py", OPERATOR)
    [finding] = repo.findings("--select", "KH301", "--kube-version", ">=1.34")
    assert "kopf has no fallback" in finding["advice"]


def test_lightkube_is_not_told_to_count_with_a_limit_of_1(repo):
    repo.write("a.py", COUNT)
    [finding] = repo.findings()
    assert finding["recipe"] == "lightkube/page"
    assert "limit of 1" not in finding["advice"]


def test_pasting_the_paging_loop_fails_no_run_on_1_33(repo):
    repo.write("a.py", python(ALL_PODS))
    [finding] = repo.findings("--kube-version", "1.33")
    assert "On 1.33 the pages are read from etcd" in finding["advice"]
    repo.write("a.py", repo.run("explain", finding["recipe"]).out)
    assert repo.run("check", "--kube-version", "1.33").status == 0


def test_a_copy_of_all_pods_is_told_to_page_its_first_list(repo):
    poll = "while True:\n        print({}.items)\n        time.sleep(5)"
    repo.write("a.py", "import time\n" + python(poll.format(ALL_PODS)))
    repo.write("b.py", "import time\n" + python(poll.format("api.list_namespaced_config_map('a')")))
    findings = repo.findings()
    assert [each["recipe"] for each in findings] == ["kubernetes/follow"] * 2
    assert ["page that list" in each["advice"] for each in findings] == [True, False]


@pytest.mark.parametrize(("other", "found"), [("Nodes", ["main.go:10 KH301"]), ("Events", [])])
def test_a_program_that_watches_all_events_is_not_told_to_stream_them(repo, other, found):
    source = go_informer("Pods").replace("package app", "package main")
    source = source.replace("\tfactory.Start", f"\tfactory.Core().V1().{other}().Informer()\n\tfactory.Start")
    repo.write("main.go", source + "\nfunc main() { WatchPods(nil, nil) }\n")
    repo.write("go.mod", GO_MOD)
    assert repo.found("--select", "KH301") == found


WATCHER = """\
package main

import (
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"k8s.io/client-go/informers"
	"k8s.io/client-go/kubernetes"
	"k8s.io/client-go/tools/cache"
	watchtools "k8s.io/client-go/tools/watch"
)

var cs = kubernetes.NewForConfigOrDie(nil)

func again(open func() (watch.Interface, error)) (watch.Interface, error) { return open() }

func source() *cache.ListWatch {
	return &cache.ListWatch{WatchFunc: func(given metav1.ListOptions) (watch.Interface, error) {
		return %s
	}}
}

func main() {
	informers.NewSharedInformerFactory(cs, 0).Core().V1().Pods().Informer()
	%s
}
"""
WATCH = "cs.CoreV1().Nodes().Watch(ctx, %s)"
DROPPING = WATCH % "metav1.ListOptions{}"
RETRIED = 'watchtools.NewRetryWatcher("1", source())'
REFLECTED = "cache.NewSharedInformer(source(), &corev1.Node{}, 0)"


@pytest.mark.parametrize("opening", [DROPPING, f"again(func() (watch.Interface, error) {{ return {DROPPING} }})"])
@pytest.mark.parametrize(("use", "recipe"), [(RETRIED, "client-go/follow"), (REFLECTED, "client-go/forward")])
def test_a_retry_watcher_is_not_told_to_forward_its_options(repo, opening, use, recipe):
    write(repo, {"main.go": WATCHER % (opening, use)})
    [finding] = repo.findings("--select", "KH305")
    assert finding["recipe"] == recipe


@pytest.mark.parametrize(("use", "is_rebuilt"), [(RETRIED, False), (f"for {{ {RETRIED} }}", True)])
def test_an_informer_in_place_of_a_restarted_retry_watcher_is_to_be_built_once(repo, use, is_rebuilt):
    write(repo, {"main.go": WATCHER % (DROPPING, use)})
    [finding] = repo.findings("--select", "KH305")
    assert ("Build it once and share it, as this code runs in an endless loop" in finding["advice"]) == is_rebuilt


def test_a_reflector_beside_a_retry_watcher_is_told_to_forward_its_options(repo):
    own = "WatchFunc: func(o metav1.ListOptions) (watch.Interface, error) { return %s }"
    retried = f'watchtools.NewRetryWatcher("1", &cache.ListWatch{{{own % (WATCH % "o")}}})'
    reflected = f"cache.NewSharedInformer(&cache.ListWatch{{{own % DROPPING}}}, &corev1.Node{{}}, 0)"
    write(repo, {"main.go": WATCHER % (WATCH % "given", f"{retried}\n{reflected}")})
    [finding] = repo.findings("--select", "KH305")
    assert finding["recipe"] == "client-go/forward"


@pytest.mark.parametrize(("options", "has_selectors"), [("", False), ('LabelSelector: "a"', True)])
def test_only_selectors_that_exist_are_to_be_added(repo, options, has_selectors):
    write(repo, {"main.go": WATCHER % (WATCH % f"metav1.ListOptions{{{options}}}", REFLECTED)})
    [finding] = repo.findings("--select", "KH305")
    assert ("selectors" in finding["advice"]) == has_selectors


@pytest.mark.parametrize(
    ("opening", "use", "must_wait"),
    [
        (DROPPING, REFLECTED, True),
        (WATCH % "metav1.ListOptions{ResourceVersion: given.ResourceVersion}", REFLECTED, True),
        (WATCH % "given", REFLECTED, False),
        (DROPPING, RETRIED, False),
    ],
)
def test_streaming_waits_for_any_watch_of_the_program_that_cannot_ask_for_it(repo, opening, use, must_wait):
    write(repo, {"main.go": WATCHER % (opening, use)})
    [finding] = repo.findings("--select", "KH301")
    assert finding["advice"].startswith("First send all the reflector's options at main.go:19,") == must_wait


def test_streaming_does_not_wait_for_another_program(repo):
    sound, faulty = (WATCHER % (opening, REFLECTED) for opening in (WATCH % "given", DROPPING))
    write(repo, {"cmd/a/main.go": sound, "cmd/b/main.go": faulty})
    assert [each["advice"].split()[0] for each in repo.findings("--select", "KH301")] == ["Upgrade", "First"]


def per_item(repo, selector):
    call = f"api.list_pod_for_all_namespaces(label_selector={selector})"
    loop = python("for item in items:", f"    print({call}.items)")
    repo.write("kubeheft.toml", 'thresholds.warning = "5 MB"\nthresholds.error = "500 MB"')
    repo.write("a.py", loop.replace("report()", "report(items, common)"))
    [finding] = repo.findings()
    assert finding["code"] == "KH201"
    return finding


def test_lists_are_not_merged_into_one_of_everything(repo):
    assert per_item(repo, "item")["recipe"] != "kubernetes/once"
    assert "20 MB moved, in place of 200 MB" in per_item(repo, "common")["advice"]


def test_merged_lists_are_priced_with_the_selector_that_serves_all_items(repo):
    advice = per_item(repo, 'f"job={item},tier"')["advice"]
    assert "one list of 200 MB, in place of one of 20 MB for each item" in advice
    assert "Send the label selector job,tier," in advice


CACHED_LIST = """\
package main

import (
	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
	mgr, _ := ctrl.NewManager(cfg, ctrl.Options{})
	mgr.GetClient().List(ctx, &corev1.PodList{}, client.MatchingFields{"owner": "a"}%s)
}
"""


@pytest.mark.parametrize(
    ("option", "opening"),
    [
        ("", "The code does not show which change is safe"),
        (', client.InNamespace("shop")', "Scope the cache for this kind to shop,"),
        (
            ', client.InNamespace("shop"))\nmgr.GetClient().Get(ctx, key, &corev1.Pod{}',
            "The code does not show which change is safe",
        ),
    ],
)
def test_a_cache_is_scoped_outright_only_where_its_reads_show_the_scope(repo, option, opening):
    write(repo, {"main.go": CACHED_LIST % option})
    [finding] = repo.findings("--select", "KH303")
    assert finding["advice"].startswith(opening)


def test_an_informer_on_secrets_is_narrowed_only_on_a_condition(repo):
    write(repo, {"a.go": go_informer("Secrets")})
    [finding] = repo.findings("--select", "KH302")
    assert finding["advice"].startswith("The code does not show which change is safe")


@pytest.mark.parametrize(
    ("use", "is_offered"), [("println(n.Spec.PodCIDR)", False), ("if n.Name == own { println(n.Spec.PodCIDR) }", True)]
)
def test_an_agent_that_reads_every_node_is_not_told_to_follow_its_own(repo, use, is_offered):
    poll = f"nodes, _ := {listing('Nodes')}", f"for _, n := range nodes.Items {{ {use} }}", "time.Sleep(time.Second)"
    write(repo, {"cmd/agent/main.go": go_main("for {", *poll, "}"), "a.yaml": workload("command: [/agent]")})
    [finding] = repo.findings("--select", "KH202")
    assert ("metadata.name=<this node>" in finding["advice"]) == is_offered


def test_a_get_of_what_was_just_listed_is_not_shown_another_list(repo):
    loop = f"for pod in {ALL_PODS}.items:", "    print(api.read_namespaced_pod(pod.metadata.name, 'a').status)"
    repo.write("a.py", python(*loop))
    [finding] = repo.findings("--select", "KH205")
    assert (finding["advice"].split(",")[0], finding["recipe"]) == ("Use the objects of the list", None)


@pytest.mark.parametrize(("limit", "is_explained"), [("", False), (", limit=500", True)])
def test_a_scan_that_outlasts_paging_says_so(repo, limit, is_explained):
    repo.write("a.py", python(f"print(api.list_pod_for_all_namespaces(label_selector='a=b'{limit}).items)"))
    [finding] = repo.findings("--select", "KH103", "--kube-version", "1.30")
    assert ("a limit does not shorten the scan" in finding["message"]) == is_explained


@pytest.mark.parametrize(("kind", "is_offered"), [("pod", False), ("secret", True)])
def test_a_list_of_what_was_just_created_is_not_sent_to_the_cache(repo, kind, is_offered):
    selected = "print(api.list_namespaced_pod('a', label_selector='a=b').items)"
    repo.write("a.py", python(f"api.create_namespaced_{kind}('a', {{}})", selected))
    findings = repo.findings("--select", "KH103", "--kube-version", "1.30")
    assert any("watch cache" in each["advice"] for each in findings) == is_offered


@pytest.mark.parametrize(("label", "advice"), [("pool", ["Let the server select on pool"]), ("kubernetes.io/os", [])])
def test_a_selector_is_offered_by_the_labels_value_unless_nearly_all_nodes_match(repo, label, advice):
    loop = "for node in api.list_node().items:", "    if node.metadata.labels[KEY] == 'a':", "        print(node)"
    repo.write("a.py", f"KEY = {label!r}\n" + python(*loop))
    assert [each["advice"].split(",")[0] for each in repo.findings("--select", "KH108")] == advice


@pytest.mark.parametrize(
    ("period", "opening"), [("time.Second", "The code does not show"), ("time.Hour", "List the kind")]
)
def test_a_kind_that_is_read_very_often_is_not_simply_uncached(repo, period, opening):
    read = "mgr.GetClient().Get(nil, key(), &corev1.Secret{})"
    manager = "mgr, _ := ctrl.NewManager(nil, ctrl.Options{})"
    write(repo, {"main.go": go_main(manager, f"for range time.Tick({period}) {{ {read} }}")})
    [finding] = repo.findings("--select", "KH303")
    assert finding["advice"].startswith(opening)


@pytest.mark.parametrize(("labels", "is_scoped"), [('{"app": "a", "part": part()}', True), ("(chosen())", False)])
def test_a_cache_is_only_scoped_to_a_label_that_all_its_lists_name(repo, labels, is_scoped):
    read = f'mgr.GetClient().List(nil, &corev1.PodList{{}}, client.InNamespace("a"), client.MatchingLabels{labels})'
    manager = "mgr, _ := ctrl.NewManager(nil, ctrl.Options{})"
    write(repo, {"main.go": go_main(manager, f"for range time.Tick(time.Minute) {{ {read} }}")})
    [finding] = repo.findings("--select", "KH303")
    assert finding["advice"].startswith("Scope the cache for this kind to app=a,part,") == is_scoped


def test_an_agent_that_polls_its_cache_is_told_to_narrow_it(repo):
    read = "for range time.Tick(time.Minute) { mgr.GetClient().List(nil, &corev1.PodList{}) }"
    main = go_main("mgr, _ := ctrl.NewManager(nil, ctrl.Options{})", read)
    write(repo, {"cmd/agent/main.go": main, "a.yaml": workload("command: [/agent]")})
    [finding] = repo.findings("--select", "KH303")
    assert "spec.nodeName=<this node>" in finding["advice"].splitlines()[0]


@pytest.mark.parametrize(
    ("test", "promises"), [("== 'a'", [True]), ("!= 'a'", [False]), ("!= ''", [])], ids=["one", "all but one", "any"]
)
def test_a_selector_only_promises_a_saving_if_it_keeps_one_value(repo, test, promises):
    loop = "for pod in api.list_pod_for_all_namespaces().items:", f"    if pod.spec.node_name {test}:"
    repo.write("a.py", python(*loop, "        print(pod)"))
    assert ["in place of" in each["advice"] for each in repo.findings("--select", "KH108")] == promises
