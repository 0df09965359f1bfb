"""The objects that an informer's handlers keep, however they take the part that they compare."""

import pytest

from tests._execution.shipping import go_file, go_main, informing, write

HANDLER = (
    "kind.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{%s: func(o any) { pod := o.(*corev1.Pod)\n%s }})"
)


@pytest.mark.parametrize(
    ("test", "selector"),
    [
        ('if pod.Labels[key] == "a" { use(pod) }', "label selector app=a"),
        ('if value, ok := pod.GetLabels()[key]; ok { if value == "a" { use(pod) } }', "label selector app=a"),
        ('name := pod.Name; if name != "a" { return }; use(pod)', "field selector metadata.name=a"),
        ("if _, ok := pod.Labels[key]; !ok { return }; use(pod)", "label selector app:"),
        ('if pod.Labels[key] != "" { use(pod) }', "label selector app:"),
        ("if _, ok := pod.Labels[key]; ok { return }; use(pod)", None),
        ('if pod.Annotations[key] == "a" { use(pod) }', None),
        ('name := pod.Name; name = other(); if name != "a" { return }; use(pod)', None),
    ],
)
@pytest.mark.parametrize("event", ["AddFunc", "DeleteFunc"])
def test_the_advice_names_what_the_handler_keeps(repo, event, test, selector):
    write(repo, {"main.go": go_main(*informing("Pods", HANDLER % (event, test)), beside='const key = "app"')})
    advice = [each["advice"] for each in repo.findings("--select", "KH302")]
    assert [selector in each for each in advice] == [True] if selector else not advice


@pytest.mark.parametrize(
    ("handler", "worker", "advice"),
    [
        ("if o.(*corev1.Secret).Type == corev1.SecretTypeTLS { use(o) }", "", "Give it the field selector type="),
        ("use(o)", 'kind.Lister().Secrets("a").Get(ingress().Spec.SecretName)', "Watch metadata only"),
        ("use(o)", 'kind.Lister().Secrets("a").Get(nextKey())', "The code does not show"),
    ],
)
def test_secrets_that_users_name_cannot_be_scoped_by_a_label(repo, handler, worker, advice):
    added = f"kind.Informer().AddEventHandler(cache.ResourceEventHandlerFuncs{{AddFunc: func(o any) {{ {handler} }}}})"
    write(repo, {"main.go": go_main(*informing("Secrets", added, worker))})
    assert [each["advice"][: len(advice)] for each in repo.findings("--select", "KH302")] == [advice]


@pytest.mark.parametrize(("value", "selector"), [("'a'", "app=a,"), ("kopf.PRESENT", "app,"), ("kopf.ABSENT", None)])
def test_the_labels_that_a_kopf_handler_asks_for(repo, value, selector):
    repo.write("a.py", f"import kopf\nKEY = 'app'\n@kopf.on.event('pods', labels={{KEY: {value}}})\ndef on(**_): pass")
    advice = [each["advice"] for each in repo.findings("--select", "KH302")]
    assert [f"label selector {selector}" in each for each in advice] == [True] * bool(selector)


RECONCILER = """type R struct{}
func (r R) restart(pod corev1.Pod) error { return other(pod) }
func (r R) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
pod := fetch(request); %s
if pod.Labels["role"] != "leader" { return ctrl.Result{}, nil }
use(pod); return ctrl.Result{}, nil }"""


@pytest.mark.parametrize(("work", "count"), [("", 1), ("err := r.restart(pod); _ = err", 0)])
def test_work_before_a_test_is_done_for_every_object(repo, work, count):
    manager = "mgr, _ := ctrl.NewManager(nil, ctrl.Options{})"
    watch = "ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}).Complete(R{})"
    write(repo, {"main.go": go_main(manager, watch, beside=RECONCILER % work)})
    assert len(repo.findings("--select", "KH302")) == count


NAMED = """type Named struct { Name string }
func (n Named) Create(e Event) bool { return n.Name == e.Object.GetName() }
func (n Named) Update(e Event) bool { return n.Name == e.ObjectNew.GetName() }"""


@pytest.mark.parametrize("loading", ["", 'options, _ = options.AndFrom(ctrl.ConfigFile().AtPath("a"))'])
def test_a_predicate_may_be_a_type_of_another_package(repo, loading):
    manager = "options := ctrl.Options{}", loading, "mgr, _ := ctrl.NewManager(nil, options)"
    predicate = 'builder.WithPredicates(shared.Named{Name: os.Getenv("NODE_NAME")})'
    watch = f"ctrl.NewControllerManagedBy(mgr).For(&corev1.Node{{}}, {predicate}).Complete(nil)"
    write(repo, {"main.go": go_main(*manager, watch), "shared/named.go": go_file(NAMED, package="shared")})
    [finding] = repo.findings("--select", "KH302")
    assert "metadata.name=<this node>" in finding["advice"]


@pytest.mark.parametrize(("name", "count"), [("given()", 1), ("o.(*corev1.Node).Name", 0)])
def test_a_field_that_holds_the_name_of_any_node_is_not_its_own(repo, name, count):
    made = f"for o := range all() {{ (&Quota{{nodeName: {name}, nodes: kind.Lister()}}).read() }}"
    quota = "type Quota struct { nodeName string; nodes any }\nfunc (q *Quota) read() { q.nodes.Get(q.nodeName) }"
    source = go_main(*informing("Nodes", made), beside=quota.replace("nodes any", "nodes listers.NodeLister"))
    write(repo, {"main.go": source.replace("import (", 'import (listers "k8s.io/client-go/listers/core/v1"; ')})
    assert len(repo.findings("--select", "KH302")) == count
