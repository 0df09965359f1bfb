import pytest

from tests._execution.shipping import cost, go_main, listing, workload, write

FLAG = 'namespace := flag.String("namespace", "", ""); flag.Parse(); ns := *namespace'
VARIABLE = 'ns := os.Getenv("WATCH_NAMESPACE")'
HIDDEN = 'data, _ := os.ReadFile("/etc/scope"); ns := string(data)'
INFORMER = (
    "informers.NewSharedInformerFactoryWithOptions(cs, 0, informers.WithNamespace(ns)).Core().V1().Secrets().Informer()"
)


def ship(repo, source, container=None, call=None, **files):
    write(repo, {"cmd/agent/main.go": go_main(source, call or listing("Secrets", "ns")), **files})
    if container is not None:
        repo.write("a.yaml", workload(f"command: [/agent], {container}", "Deployment", pod="serviceAccountName: own"))


def scopes(repo):
    return [each["scope"] for each in cost(repo)["requests"]]


def variable(value):
    return f"env: [{{name: WATCH_NAMESPACE, {value}}}]"


@pytest.mark.parametrize("call", [None, INFORMER], ids=["list", "informer"])
@pytest.mark.parametrize(
    ("source", "container", "scope"),
    [
        (FLAG, None, "cluster"),
        (FLAG, "", "cluster"),
        (FLAG, "args: [--namespace=]", "cluster"),
        (FLAG, "args: [--namespace=shop]", "namespace"),
        (FLAG, "args: [-namespace, shop]", "namespace"),
        (FLAG, "args: [--namespace=shop, --namespace=]", "cluster"),
        (FLAG, "args: [--leader-namespace=shop]", "cluster"),
        (FLAG, "args: ['--namespace=$(WATCH_NAMESPACE)'], " + variable("value: ''"), "cluster"),
        (FLAG.replace('"", ""', '"shop", ""'), "", "namespace"),
        (FLAG.replace('"", ""', '"shop", ""'), "args: [--namespace=]", "cluster"),
        (FLAG, "args: ['--namespace=$(WATCH_NAMESPACE)'], " + variable("valueFrom: {secretKeyRef: {}}"), "unknown"),
        (FLAG.replace("*namespace", 'strings.Split(*namespace, ",")[0]'), "", "cluster"),
        (FLAG.replace("*namespace", 'strings.Split(*namespace, "/")[0]'), "", "namespace"),
        (VARIABLE, None, "unknown"),
        (VARIABLE, "", "cluster"),
        (VARIABLE, variable("value: ''"), "cluster"),
        (VARIABLE, variable("value: shop"), "namespace"),
        (VARIABLE, variable("valueFrom: {fieldRef: {fieldPath: metadata.namespace}}"), "namespace"),
        (VARIABLE, variable("valueFrom: {configMapKeyRef: {name: a, key: b}}"), "unknown"),
        (VARIABLE, "envFrom: [{configMapRef: {name: a}}]", "unknown"),
    ],
)
def test_a_namespace_as_shipped(repo, source, container, scope, call):
    ship(repo, source, container, call)
    assert scopes(repo) == [scope]


@pytest.mark.parametrize(
    ("binding", "account", "resource", "scope"),
    [
        ("ClusterRoleBinding", "own", "secrets", "cluster"),
        ("ClusterRoleBinding", "own", "'*'", "cluster"),
        ("RoleBinding", "own", "secrets", "namespace"),
        ("ClusterRoleBinding", "other", "secrets", "unknown"),
        ("ClusterRoleBinding", "own", "pods", "unknown"),
    ],
)
def test_rbac_settles_an_unknown_scope(repo, binding, account, resource, scope):
    ship(repo, VARIABLE, "envFrom: [{configMapRef: {name: a}}]", INFORMER)
    repo.write(
        "rbac.yaml",
        f"""\
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {{name: reader}}
rules: [{{apiGroups: [""], resources: [{resource}], verbs: [list, watch]}}]
---
kind: {binding}
roleRef: {{kind: ClusterRole, name: reader}}
subjects: [{{kind: ServiceAccount, name: {account}}}]
""",
    )
    assert scopes(repo) == [scope]


def test_the_rbac_of_a_chart_does_not_widen_a_workload_that_comes_with_its_own(repo):
    def rbac(kind):
        return (
            f"apiVersion: rbac.authorization.k8s.io/v1\nkind: {kind}Binding\nmetadata: {{name: reader}}\n"
            f"roleRef: {{kind: {kind}, name: view}}\nsubjects: [{{kind: ServiceAccount, name: own}}]\n"
        )

    ship(repo, VARIABLE, "envFrom: [{configMapRef: {name: a}}]", INFORMER)
    repo.write("chart/Chart.yaml", "name: agent\nversion: 1.0.0\n")
    repo.write("chart/templates/rbac.yaml", rbac("ClusterRole"))
    assert scopes(repo) == ["cluster"]
    repo.write("rbac.yaml", rbac("Role"))
    assert scopes(repo) == ["namespace"]


def test_an_unknown_scope_shows_both_prices_which_a_setting_picks_from(repo):
    ship(repo, VARIABLE)
    (unknown,) = cost(repo)["requests"]
    assert unknown["cost_in_all_namespaces"]["returned_bytes"] > 100 * unknown["cost"]["returned_bytes"]
    assert "scope unknown" in repo.run("cost").out
    for stated, key in (("all", "cost_in_all_namespaces"), ("one", "cost")):
        repo.write("kubeheft.toml", f'[programs.agent]\nnamespaces = "{stated}"\n')
        (known,) = cost(repo)["requests"]
        assert (known["cost"], known["cost_in_all_namespaces"]) == (unknown[key], None)


@pytest.mark.parametrize(
    ("source", "stated", "scope"),
    [(FLAG, "one", "namespace"), (HIDDEN, "all", "cluster"), ('ns := ""', "one", "cluster")],
)
def test_the_setting_wins_over_a_manifest_but_not_over_the_code(repo, source, stated, scope):
    ship(repo, source, "")
    repo.write("kubeheft.toml", f'[programs.agent]\nnamespaces = "{stated}"\n')
    assert scopes(repo) == [scope]


def test_the_finding_shows_where_the_namespace_is_left_empty(repo):
    ship(repo, VARIABLE, variable("value: ''"), INFORMER)
    (finding,) = repo.findings("--select", "KH302")
    assert [each["path"] for each in finding["via"] if "WATCH_NAMESPACE" in each["note"]] == ["a.yaml"]


@pytest.mark.parametrize(
    ("method", "kind", "plural"), [("BgpConves", "BgpConf", "bgp-confs"), ("OvnEips", "OvnEip", "ovn-eips")]
)
def test_a_definition_gives_the_plural_by_which_a_profile_prices_it(repo, method, kind, plural):
    call = f"own.NetV1().{method}().List(context.TODO(), metav1.ListOptions{{}})"
    source = go_main("own := versioned.NewForConfigOrDie(nil)", call)
    files = {
        "main.go": source.replace("import (", 'import ("example.com/net/pkg/client/clientset/versioned"; '),
        "crd.yaml": definition(kind, plural, "Cluster"),
        "cluster.toml": f'[resources."{plural}.net.example.com"]\ncount = 1000\njson_bytes = 50000\n',
    }
    write(repo, files)
    (request,) = cost(repo, "--cluster", "cluster.toml")["requests"]
    assert (request["resource"], request["scope"], request["assumed_size"]) == (plural, "cluster", False)
    assert request["cost"]["returned_bytes"] == pytest.approx(50_000_000, rel=0.05)


@pytest.mark.parametrize(("stated", "scope"), [("Cluster", "cluster"), ("Namespaced", "namespace")])
def test_a_definition_gives_the_scope(repo, stated, scope):
    made = "lightkube.generic_resource.create_namespaced_resource('net.example.com', 'v1', 'Pool', 'pools')"
    source = f"import lightkube.generic_resource\nPool = {made}\nlightkube.Client().list(Pool, namespace='shop')\n"
    write(repo, {"a.py": source, "crd.yaml": definition("Pool", "pools", stated)})
    assert scopes(repo) == [scope]


def definition(kind, plural, scope):
    spec = f"group: net.example.com\n  names:\n    kind: {kind}\n    plural: {plural}\n  scope: {scope}"
    return f"apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nspec:\n  {spec}\n"


@pytest.mark.parametrize(("container", "scope"), [("", "cluster"), ("args: [--only=shop]", "namespace")])
def test_a_factory_that_is_only_given_a_namespace_on_a_branch(repo, container, scope):
    lines = (
        'only := flag.String("only", "", ""); flag.Parse()',
        "var options []informers.SharedInformerOption",
        'if *only != "" { options = append(options, informers.WithNamespace(*only)) }',
        "informers.NewSharedInformerFactoryWithOptions(cs, 0, options...).Core().V1().Pods().Informer()",
    )
    write(repo, {"cmd/agent/main.go": go_main(*lines), "a.yaml": workload(f"command: [/agent], {container}")})
    assert {each["scope"] for each in cost(repo)["requests"]} == {scope}


@pytest.mark.parametrize(("binding", "codes"), [("ClusterRoleBinding", ["KH302"]), ("RoleBinding", [])])
def test_roles_confine_a_kopf_operator_that_no_workload_is_seen_to_run(repo, binding, codes):
    role = "kind: ClusterRole\nmetadata: {name: a}\nrules: [{resources: [secrets], verbs: [list, watch]}]"
    bound = f"kind: {binding}\nroleRef: {{kind: ClusterRole, name: a}}\nsubjects: [{{kind: ServiceAccount, name: a}}]"
    repo.write("rbac.yaml", f"apiVersion: rbac.authorization.k8s.io/v1\n{role}\n---\n{bound}\n")
    repo.write("a.py", "import kopf\n@kopf.on.event('secrets')\ndef on(**_): pass")
    assert [each["code"] for each in repo.findings("--select", "KH302") if each["severity"] != "note"] == codes
