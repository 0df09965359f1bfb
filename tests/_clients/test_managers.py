"""Where controller-runtime's caches come from, in its older spellings too."""

import pytest

from tests._execution.shipping import cost, go_file, go_main, workload, write

MAIN = """package main

import (
	"flag"
	"os"

	corev1 "k8s.io/api/core/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

func main() {
%s
}
"""
SWITCHED = """var everywhere bool
flag.BoolVar(&everywhere, "watch-all", %s, "")
namespace := ""
if !everywhere {
	namespace = os.Getenv("RUNTIME_NAMESPACE")
}
mgr, _ := ctrl.NewManager(cfg, ctrl.Options{Namespace: namespace})
mgr.GetClient().Get(ctx, key, &corev1.Secret{})"""
DEPLOYMENT = """apiVersion: apps/v1
kind: Deployment
metadata: {name: app}
spec:
  template:
    spec:
      containers: [{name: app, image: app, command: [/app, %s], env: [{name: RUNTIME_NAMESPACE, value: own}]}]
"""


@pytest.mark.parametrize(
    ("default", "argument", "is_wide"),
    [("true", "-v", True), ("true", "--watch-all=false", False), ("false", "-v", False)],
)
def test_a_namespace_that_a_flag_switches_on(repo, default, argument, is_wide):
    repo.write("cmd/app/main.go", MAIN % (SWITCHED % default))
    repo.write("app.yaml", DEPLOYMENT % argument)
    assert bool(repo.found("--select", "KH303")) == is_wide


@pytest.mark.parametrize(("options", "is_wide"), [("", True), ('Namespace: "own"', False)])
def test_a_delegating_client_reads_its_cache(repo, options, is_wide):
    code = """store, _ := cache.New(cfg, cache.Options{%s})
kube, _ := client.NewDelegatingClient(client.NewDelegatingClientInput{CacheReader: store, Client: live})
kube.Get(ctx, key, &corev1.Pod{})"""
    repo.write("main.go", MAIN % (code % options))
    assert bool(repo.found("--select", "KH303")) == is_wide


def test_a_list_with_its_options_first_and_chained(repo):
    code = """kube, _ := client.New(cfg, client.Options{})
pods := corev1.PodList{}
kube.List(ctx, client.InNamespace("shop").MatchingLabels(labels), &pods)"""
    repo.write("main.go", MAIN % code)
    [entry] = repo.run("cost", "--format", "json").json["requests"]
    assert entry["url"] == "/api/v1/namespaces/shop/pods?labelSelector={?}"


def test_each_program_that_shares_a_manager_gets_its_own_hidden_informer(repo):
    repo.write("go.mod", "module example.org/app\n")
    shared = MAIN.replace("package main", "package kube").replace("main()", "Client() client.Client")
    repo.write("kube/kube.go", shared % "mgr, _ := ctrl.NewManager(cfg, ctrl.Options{})\nreturn mgr.GetClient()")
    program = MAIN.replace('"flag"', '"example.org/app/kube"') % "kube.Client().Get(ctx, key, &corev1.Pod{})"
    repo.write("cmd/a/main.go", program)
    repo.write("cmd/b/main.go", program)
    assert repo.found("--select", "KH303") == ["cmd/a/main.go:14 KH303", "cmd/b/main.go:14 KH303"]


@pytest.mark.parametrize(
    ("options", "is_wide"),
    [
        ("SelectorsByObject: cache.SelectorsByObject{&corev1.Pod{}: {Label: mine}}", False),
        ("SelectorsByObject: cache.SelectorsByObject{&corev1.Node{}: {Label: mine}}", True),
        ("DefaultSelector: cache.ObjectSelector{Label: mine}", False),
    ],
)
def test_selectors_in_their_older_spelling(repo, options, is_wide):
    code = """mine := labels.SelectorFromSet(labels.Set{"app": "web"})
store, _ := cache.New(cfg, cache.Options{%s})
store.Get(ctx, key, &corev1.Pod{})"""
    repo.write("main.go", MAIN.replace('"os"', '"k8s.io/apimachinery/pkg/labels"') % (code % options))
    assert bool(repo.found("--select", "KH303")) == is_wide


@pytest.mark.parametrize(
    ("client", "is_repeated"), [("memory.NewMemCacheClient", True), ("disk.NewCachedDiscoveryClientForConfig", False)]
)
def test_a_mapper_over_a_disk_cache_does_not_repeat_discovery(repo, client, is_repeated):
    code = f"for range time.Tick(time.Second) {{\nrestmapper.NewDeferredDiscoveryRESTMapper({client}(cfg))\n}}"
    repo.write("main.go", MAIN.replace('"os"', '"time"\n"k8s.io/client-go/restmapper"') % code)
    assert bool(repo.found("--select", "KH403")) == is_repeated


HELPERS = """package shared

import (
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"
)

func Source(from cache.Cache, kind client.Object) source.Source { return source.Kind(from, kind, nil) }

func Own(mgr ctrl.Manager, kind client.Object) { ctrl.NewControllerManagedBy(mgr).For(kind).Complete(nil) }

func Manager() (ctrl.Manager, error) { return ctrl.NewManager(cfg, ctrl.Options{}) }
"""


@pytest.mark.parametrize("manager", ["ctrl.NewManager(cfg, ctrl.Options{})", "shared.Manager()"])
@pytest.mark.parametrize("watch", ["shared.Source(mgr.GetCache(), &corev1.%s{})", "shared.Own(mgr, &corev1.%s{})"])
def test_a_kind_that_is_passed_to_a_helper_stays_with_its_program(repo, manager, watch):
    def program(kind):
        code = f"mgr, _ := {manager}\n{watch % kind}\nmgr.GetClient().List(ctx, &corev1.{kind}List{{}})"
        return (MAIN % code).replace('"os"', '"example.com/app/shared"')

    files = {"cmd/agent/main.go": program("Service"), "cmd/central/main.go": program("Pod")}
    write(repo, {**files, "shared/shared.go": HELPERS, "a.yaml": workload("command: [/agent]")})
    assert repo.found("--select", "KH302,KH303") == []
    repo.write("a.yaml", workload("command: [/central]"))
    [finding] = repo.findings("--select", "KH302,KH303")
    assert (finding["code"], finding["path"]) == ("KH302", "shared/shared.go")
    assert "cmd/agent/main.go" not in [each["path"] for each in finding["via"]]


@pytest.mark.parametrize(
    ("builder", "is_wide"),
    [
        ("cache.BuilderWithOptions(cache.Options{})", True),
        ('cache.BuilderWithOptions(cache.Options{Namespace: "own"})', False),
        ('cache.MultiNamespacedCacheBuilder([]string{"own"})', False),
        ('nil}\nif os.Getenv("SOME") != "" { options.NewCache = cache.MultiNamespacedCacheBuilder(nil)', True),
    ],
)
def test_a_cache_from_a_builder(repo, builder, is_wide):
    options = f"options := ctrl.Options{{NewCache: {builder}}}\nmgr, _ := ctrl.NewManager(cfg, options)\n"
    repo.write("cmd/app/main.go", MAIN % f"{options}mgr.GetClient().Get(ctx, key, &corev1.Secret{{}})")
    repo.write("app.yaml", DEPLOYMENT % "-v")
    assert bool(repo.found("--select", "KH303")) == is_wide


LABELLED = """labelled := flag.Bool("labelled", false, "")
options := ctrl.Options{Cache: cache.Options{ByObject: map[client.Object]cache.ByObject{}}}
if *labelled {
	options.Cache.ByObject[&corev1.Secret{}] = cache.ByObject{Label: mine()}
}
mgr, _ := ctrl.NewManager(cfg, options)
mgr.GetClient().Get(ctx, key, &corev1.Secret{})"""


@pytest.mark.parametrize(("argument", "is_wide"), [("-v", True), ("--labelled", False)])
def test_a_selector_that_a_flag_switches_on(repo, argument, is_wide):
    write(repo, {"cmd/app/main.go": MAIN % LABELLED, "app.yaml": DEPLOYMENT % argument})
    assert bool(repo.findings("--select", "KH303")) == is_wide


OWN_CACHE = """options := ctrl.Options{}
options.NewCache = func(config *rest.Config, given cache.Options) (cache.Cache, error) { %s }
mgr, _ := ctrl.NewManager(cfg, options)
mgr.GetClient().Get(ctx, key, &corev1.Secret{})"""


@pytest.mark.parametrize(
    ("body", "is_wide"),
    [
        ("given.SyncPeriod = nil; return cache.New(config, given)", True),
        ('given.DefaultNamespaces = map[string]cache.Config{"own": {}}; return cache.New(config, given)', False),
        ("return other.Cache(config, given)", False),
    ],
)
def test_a_cache_that_the_program_builds_for_its_manager(repo, body, is_wide):
    write(repo, {"cmd/app/main.go": MAIN % (OWN_CACHE % body), "app.yaml": DEPLOYMENT % "-v"})
    assert bool(repo.findings("--select", "KH303")) == is_wide


def test_a_helper_starts_the_informers_of_each_program_for_that_program(repo):
    helper = "func Fetch(c client.Client, into client.Object) { c.Get(ctx, key, into) }"
    start = "mgr, _ := ctrl.NewManager(cfg, ctrl.Options{}); shared.Fetch(mgr.GetClient(), &corev1.%s{})"
    files = {f"cmd/{kind.lower()}/main.go": go_main(start % kind) for kind in ("Secret", "Pod")}
    write(repo, {**files, "shared/fetch.go": go_file(helper, package="shared")})
    informers = (each for each in cost(repo)["requests"] if each["source"] == "informer")
    assert sorted((each["resource"], each["programs"]) for each in informers) == [
        ("pods", ["pod"]),
        ("secrets", ["secret"]),
    ]


OWNED = """mgr, _ := ctrl.NewManager(cfg, ctrl.Options{})
mine, _ := predicate.LabelSelectorPredicate(metav1.LabelSelector{MatchLabels: map[string]string{"app": "db"}})
ctrl.NewControllerManagedBy(mgr).For(&corev1.Pod{}%s).Complete(nil)
%s"""
OWNER = "ctrl.NewControllerManagedBy(mgr).For(&appsv1.StatefulSet{}).Owns(&corev1.Pod{}).Complete(nil)"
FILTER = ", builder.WithPredicates(mine)"


@pytest.mark.parametrize(
    ("option", "beside", "is_reported"),
    [
        (FILTER, OWNER, True),
        ("", OWNER, False),
        (FILTER, OWNER.replace("Owns(&corev1.Pod{}", "Watches(&corev1.Pod{}, handler.EnqueueRequestForOwner()"), True),
        (FILTER, 'mgr.GetClient().List(ctx, &corev1.PodList{}, client.MatchingLabels{"app": "db"})', True),
        (FILTER, "mgr.GetClient().List(ctx, &corev1.PodList{})", False),
    ],
)
def test_pods_that_are_only_followed_by_their_label(repo, option, beside, is_reported):
    write(repo, {"main.go": go_main(OWNED % (option, beside))})
    assert bool(repo.findings("--select", "KH302")) == is_reported


@pytest.mark.parametrize(("namespace", "is_wide"), [("own", False), ("", True)])
def test_a_manager_that_is_built_through_a_variable(repo, namespace, is_wide):
    build = f'build := ctrl.NewManager; mgr, _ := build(cfg, ctrl.Options{{Namespace: "{namespace}"}})'
    write(repo, {"main.go": go_main(build, "mgr.GetClient().Get(ctx, key, &corev1.Secret{})")})
    assert bool(repo.findings("--select", "KH303")) == is_wide


def test_a_namespace_from_a_file_of_settings_is_one_namespace(repo):
    options = "ctrl.Options{Cache: cache.Options{DefaultNamespaces: map[string]cache.Config{settings.Namespace: {}}}}"
    lines = "settings := Settings{}", "if wanted() {", f"mgr, _ := ctrl.NewManager(cfg, {options})"
    read = "mgr.GetClient().Get(ctx, key, &corev1.Secret{}) }"
    write(repo, {"main.go": go_main(*lines, read, beside="type Settings struct{ Namespace string }")})
    assert [each["scope"] for each in cost(repo)["requests"] if each["source"] == "informer"] == ["namespace"]


@pytest.mark.parametrize(
    ("beside", "advice"), [("", "Watch metadata only"), ("mgr.GetClient().List(ctx, &corev1.SecretList{})", "The code")]
)
def test_secrets_that_a_watch_maps_to_their_users(repo, beside, advice):
    watch = "Watches(&corev1.Secret{}, handler.EnqueueRequestsFromMapFunc(users)).Complete(nil)"
    lines = "mgr, _ := ctrl.NewManager(cfg, ctrl.Options{})", f"ctrl.NewControllerManagedBy(mgr).{watch}", beside
    write(repo, {"main.go": go_main(*lines)})
    assert [each["advice"][: len(advice)] for each in repo.findings("--select", "KH302")] == [advice]


@pytest.mark.parametrize(("change", "source"), [("options.Cache = nil", "live"), ("options.Scheme = nil", "unknown")])
def test_a_manager_whose_client_is_built_with_no_cache(repo, change, source):
    maker = f"func(c any, options client.Options) (client.Client, error) {{ {change}; return client.New(c, options) }}"
    lines = f"mgr, _ := ctrl.NewManager(nil, ctrl.Options{{NewClient: {maker}}})"
    write(repo, {"main.go": go_main(lines, "mgr.GetClient().List(nil, &corev1.NodeList{})")})
    assert [each["source"] for each in cost(repo)["requests"]] == [source]


@pytest.mark.parametrize("made", ["&corev1.Node{}", "new(corev1.Node)"])
@pytest.mark.parametrize("filled", ["c.Get(nil, client.ObjectKey{}, node)", "fill(c, node)"])
def test_an_object_that_a_client_fills_is_not_empty(repo, made, filled):
    lines = "c, _ := client.New(nil, client.Options{})", f"node := {made}", filled
    fill = "func fill(c client.Client, o client.Object) { c.Get(nil, client.ObjectKey{}, o) }"
    listed = "c.List(nil, &corev1.PodList{}, client.InNamespace(node.Name))"
    write(repo, {"main.go": go_main(*lines, listed, beside=fill)})
    assert [each["scope"] for each in cost(repo)["requests"] if each["verb"] == "list"] == ["namespace"]


def test_the_client_of_a_reconciler_base_is_its_managers(repo):
    base = 'package a\nimport ("github.com/redhat-cop/operator-utils/pkg/util"; corev1 "k8s.io/api/core/v1"; %s)\n'
    method = "type R struct{ util.ReconcilerBase }\nfunc (r *R) Read() { r.GetClient().List(nil, &corev1.PodList{}) }"
    write(repo, {"a.go": base % '_ "sigs.k8s.io/controller-runtime"' + method})
    assert {(each["source"], each["resource"]) for each in cost(repo)["requests"]} >= {("cache", "pods")}


def test_an_item_is_of_the_kind_of_its_list(repo):
    lines = "c, _ := client.New(nil, client.Options{})", "all := &corev1.PodList{}", "c.List(nil, all)"
    write(repo, {"main.go": go_main(*lines, "for _, pod := range all.Items { c.Delete(nil, &pod) }")})
    assert {each["verb"]: each["resource"] for each in cost(repo)["requests"]} == {"list": "pods", "delete": "pods"}


@pytest.mark.parametrize(
    ("argument", "sources"),
    [("--no-cache", ["live"]), ("-v", ["cache", "informer"]), ("'--no-cache=$(A)'", ["unknown"])],
)
def test_the_run_decides_whether_a_kind_is_cached(repo, argument, sources):
    lines = (
        'uncached := flag.Bool("no-cache", false, ""); var kinds []client.Object',
        "if *uncached { kinds = append(kinds, &corev1.Secret{}) }",
        "mgr, _ := ctrl.NewManager(nil, ctrl.Options{ClientDisableCacheFor: kinds})",
        "mgr.GetClient().Get(nil, client.ObjectKey{}, &corev1.Secret{})",
    )
    manifest = workload(f"command: [/agent, {argument}], envFrom: [{{secretRef: {{name: a}}}}]", "Deployment")
    write(repo, {"cmd/agent/main.go": go_main(*lines), "a.yaml": manifest})
    assert sorted(each["source"] for each in cost(repo)["requests"]) == sources
