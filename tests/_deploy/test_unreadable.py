import json

import pytest
import yaml

from kubeheft._analysis import Shipping, open_cache
from kubeheft._project.workspace import Workspace
from tests._execution.shipping import EVERY_NODE, workload, write

pytestmark = pytest.mark.usefixtures("agent")
GOOD = workload("command: [/agent]")
HEAD = "apiVersion: apps/v1\nkind: DaemonSet\n"
CHART = {"chart/Chart.yaml": "name: shop\n", "chart/values.yaml": "items: [1, 2, 3, 4, 5, 6, 7, 8, 9]\n"}


def unread(repo, files):
    """The paths that are named, once the good manifest is seen to count still."""
    write(repo, {"good.yaml": GOOD, **files})
    report = repo.run("cost", "--format", "json", "--kube-version", "1.30").json
    assert [each["replicas"] for each in report["programs"]] == [EVERY_NODE]
    return [each["path"] for each in report["unread_manifests"]]


MALFORMED = {
    "unclosed": HEAD + "spec: [\n",
    "tab": HEAD + "spec:\n\ta: 1\n",
    "control character": HEAD + "a: \x01\n",
    "list as key": HEAD + "[a]: 1\n",
    "deep": HEAD + "a: " + "[" * 5000 + "]" * 5000,
    "deep by aliases": HEAD
    + "a0: &a0 WatchListClient\n"
    + "".join(f"a{n + 1}: &a{n + 1} {'[' * 100}*a{n}{']' * 100}\n" for n in range(100)),
    "deep template": HEAD + "{{ if .a }}" * 5000,
    "deep expression": HEAD + "a: {{ " + "(" * 200_000 + " }}",
}


@pytest.mark.parametrize("text", MALFORMED.values(), ids=MALFORMED)
def test_a_malformed_manifest_is_named(repo, text):
    assert unread(repo, {"bad.yaml": text}) == ["bad.yaml"]


@pytest.mark.parametrize("command", ["check", "cost"])
def test_it_is_named_with_its_line_and_takes_no_other_document_with_it(repo, command):
    repo.write("a.yaml", f"{GOOD}---\n{HEAD}a: b: c\n")
    result = repo.run(command)
    assert "a.yaml: not read" in result.err
    assert "line 8" in result.err
    assert result.status != 2
    assert "DaemonSet agent" in " ".join(result.out.split())


TEMPLATES = {
    "unclosed": "{{ " + '"a" `a` ' * 40 + "{{ a }}",
    "unclosed comments": "{{/* {% a {# " * 10_000,
    "unbalanced": "{{ end }}{{ else }}{{ if }}{{ range }}{{ ) | ( }}{{ include }}{{",
    "wrong operands": "a: {{ indent .Values 1 }}{{ trunc 1 }}{{ include .Values . }}{{ index 1 2 }}{{ or }}",
}


@pytest.mark.parametrize("text", TEMPLATES.values(), ids=TEMPLATES)
def test_a_template_cannot_run_away(repo, text):
    assert set(unread(repo, {**CHART, "chart/templates/a.yaml": HEAD + text})) <= {"chart/templates/a.yaml"}


PASSED_OVER = {
    "own base": {"kustomization.yaml": "resources: [., kustomization.yaml, good.yaml]\n"},
    "cycle": {
        "a/kustomization.yaml": "resources: [../b]\ncomponents: [../b]\n",
        "b/kustomization.yaml": "resources: [../a, ../good.yaml]\ncomponents: [../a]\n",
    },
    "doubled components": {f"k{n}/kustomization.yaml": f"components: [../k{n + 1}, ../k{n + 1}]\n" for n in range(40)}
    | {"k40/kustomization.yaml": ""},
    "own alias": {"a.yaml": HEAD + "spec: &a {template: *a}\n"},
    "binary": {"a.yaml": bytes(range(256)), "Dockerfile": bytes(range(256)), "a.sh": bytes(range(256))},
    "dockerfile": {"Dockerfile": 'CMD [\nFROM\nFROM a AS\nENV\nENV "a\nARG =\nCOPY\nRUN go build -o\nCMD [1, {}]\n\\'},
    "script": {"a.sh": "go build -o\ndocker build -t\n-x build -o=a\n'\n", "a.yaml": workload("command: [a.sh]")},
    "doubled variable": {"Dockerfile": "FROM a\nENV A=a\n" + "ENV A=$A$A\n" * 60},
    "script that starts itself": {"a.sh": "/a.sh\n" * 300, "a.yaml": workload("command: [/a.sh]")},
    "wrappers": {"a.yaml": workload(f"command: [{'env, ' * 10_000}]")},
    "no command": {"a.yaml": "---\n".join(workload(f"command: [{each}]") for each in ("python, -m", "sh, -c", "env"))},
}


@pytest.mark.parametrize("files", PASSED_OVER.values(), ids=PASSED_OVER)
def test_nonsense_leaves_the_rest_alone(repo, files):
    assert set(unread(repo, files)) <= set(files)


EVERY_FIELD = yaml.safe_load("""
- apiVersion: apps/v1
  kind: Deployment
  metadata: {name: a}
  spec:
    replicas: 2
    schedule: "@daily"
    strategy: {type: RollingUpdate, rollingUpdate: {maxUnavailable: 1, maxSurge: 1}}
    template:
      spec:
        serviceAccountName: a
        containers:
        - name: a
          image: a
          command: [/agent]
          args: [-v]
          env: [{name: A, value: a}, {name: B, valueFrom: {fieldRef: {fieldPath: a}}}]
          envFrom: [a]
          lifecycle: {preStop: {exec: {command: [/agent]}}}
- {kind: ClusterRole, metadata: {name: a}, rules: [{verbs: [list], resources: [pods]}]}
- {kind: RoleBinding, roleRef: {kind: ClusterRole, name: a}, subjects: [{kind: ServiceAccount, name: a}]}
- {kind: CustomResourceDefinition, spec: {group: a.io, scope: Cluster, names: {kind: A, plural: as}}}
""")
EVERY_STEP = yaml.safe_load("""
resources: [a.yaml]
components: [a]
namePrefix: a-
replicas: [{name: a, count: 3}]
images: [{name: a, newName: b}]
patches:
- target: {kind: Deployment, name: a}
  patch: [{op: add, path: /spec/template/spec/containers/0/args/-, value: a}]
- patch: {kind: Deployment, metadata: {name: a}, spec: {template: {spec: {containers: [{name: a, args: [b]}]}}}}
""")


def spoilt(node, wrong):
    """Copies of `node`, each with `wrong` in one place."""
    yield wrong
    for key, child in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        for other in spoilt(child, wrong):
            yield {**node, key: other} if isinstance(node, dict) else [*node[:key], other, *node[key + 1 :]]


def as_kustomization(plan):
    """An inline patch is a string."""
    entries = plan.get("patches") if isinstance(plan, dict) else None
    if isinstance(entries, list):
        inline = (
            {**each, "patch": json.dumps(each.get("patch"))} if isinstance(each, dict) else each for each in entries
        )
        plan = {**plan, "patches": list(inline)}
    return json.dumps(plan)


@pytest.mark.parametrize("wrong", [None, True, 10**30, "text", [[], "a"], {"a": {}}], ids=str)
def test_a_wrong_type_in_any_field(repo, wrong):
    objects = [each for original in EVERY_FIELD for each in spoilt(original, wrong)]
    files = {"a.yaml": json.dumps(objects), "kustomization.yaml": as_kustomization(EVERY_STEP)}
    for number, plan in enumerate(spoilt(EVERY_STEP, wrong)):
        files |= {
            f"k{number}/a.yaml": json.dumps(EVERY_FIELD[0]),
            f"k{number}/kustomization.yaml": as_kustomization(plan),
        }
    named = [repo.root / path for path in unread(repo, files)]
    assert all(path.name == "a.yaml" or not path.exists() for path in named)  # a wrong kind, or a missing resource
    assert "a-a" in {
        launch.container.workload.name for launch in Shipping(Workspace(), {}, open_cache(False)).of(repo.root).launches
    }
