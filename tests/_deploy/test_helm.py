import pytest

from tests._execution.shipping import EVERY_NODE, cost, go_main, listing, programs, write
from tests.samples import SAVINGS, daemon_set

CHART = {
    "cmd/agent/main.go": go_main(
        'namespace := flag.String("namespace", "", "")', "flag.Parse()", listing("Secrets", "*namespace")
    ),
    "chart/Chart.yaml": "name: shop\nversion: 1.0.0\n",
    "chart/values.yaml": """\
# café
yes: true
no: false
count: 7
empty: ""
team: blue
flags: [--namespace=blue]
options: {namespace: blue}
nested: "{{ .Values.team }}"
""",
    "chart/templates/_helpers.tpl": """\
{{/* The name. */}}
{{- define "name" -}}
{{- default .Chart.Name .Values.nameOverride | trunc 63 | trimSuffix "-" }}
{{- end }}
{{- define "flags" -}}
- --namespace={{ .Values.team }}
{{- end }}
""",
}
TEMPLATE = "chart/templates/agent.yaml"


@pytest.mark.parametrize(
    ("kind", "spec", "count"),
    [
        ("Deployment", "replicas: {{ .Values.count }}", 7),
        ("Deployment", "replicas: {{ .Values.missing | default 3 }}", 3),
        ("Deployment", "replicas: {{ unheardOf 3 }}", 1),
        ("Deployment", "{{- if .Values.no }}\n  replicas: 9\n  {{- end }}", 1),
        ("Deployment", "{{- if not .Values.no }}\n  replicas: 9\n  {{- end }}", 9),
        ("Deployment", "{{- with .Values.count }}\n  replicas: {{ . }}\n  {{- end }}", 7),
        ("Deployment", "{{- $n := .Values.count }}\n  replicas: {{ $n }}", 7),
        ("{{ if .Values.yes }}DaemonSet{{ else }}Deployment{{ end }}", "", EVERY_NODE),
        ("{{ if and .Values.yes .Values.no }}DaemonSet{{ else }}Deployment{{ end }}", "", 1),
        ('{{ if .Values.no }}Job{{ else if eq .Values.team "blue" }}DaemonSet{{ end }}', "", EVERY_NODE),
        ("{{ if lt (int .Values.count) 2 }}DaemonSet{{ else }}Deployment{{ end }}", "", 1),
    ],
)
def test_default_values_decide_the_workload(repo, kind, spec, count):
    write(repo, {**CHART, TEMPLATE: daemon_set("/agent", '{{ include "name" . }}-agent', kind=kind, spec=spec)})
    agent = programs(repo)["agent"]
    assert agent["replicas"] == count
    assert [(each["name"], each["path"], each["line"]) for each in agent["workloads"]] == [("shop-agent", TEMPLATE, 2)]


@pytest.mark.parametrize(
    ("arguments", "scope"),
    [
        ("- --namespace={{ .Values.team }}", "namespace"),
        ("- --namespace={{ .Values.empty }}", "cluster"),
        ("- --namespace={{ .Values.missing }}", "cluster"),
        ("- --namespace={{ .Release.Namespace }}", "namespace"),
        ("- --namespace\n- {{ .Values.empty | quote }}", "cluster"),
        ("{{- if .Values.empty }}\n- --namespace={{ .Values.team }}\n{{- end }}", "cluster"),
        ("{{- range .Values.flags }}\n- {{ . }}\n{{- end }}", "namespace"),
        ("{{- range $key, $value := .Values.options }}\n- --{{ $key }}={{ $value }}\n{{- end }}", "namespace"),
        ("{{- toYaml .Values.flags | nindent 12 }}", "namespace"),
        ('{{- include "flags" . | nindent 12 }}', "namespace"),
        ("- --namespace={{ tpl .Values.nested . }}", "namespace"),
    ],
)
def test_values_in_arguments(repo, arguments, scope):
    container = f"args:\n{arguments}".replace("\n", "\n" + " " * 12)
    write(repo, {**CHART, TEMPLATE: daemon_set("/agent", container=container)})
    assert [(each["scope"], each["per_node"]) for each in cost(repo)["requests"]] == [(scope, True)]


def test_a_workload_that_is_off_by_default_counts_only_if_no_other_runs_the_program(repo):
    write(repo, {**CHART, TEMPLATE: "{{- if .Values.no }}\n" + daemon_set("/agent") + "{{- end }}\n"})
    assert [(each["kind"], each["line"]) for each in programs(repo)["agent"]["workloads"]] == [("DaemonSet", 3)]
    repo.write("chart/templates/central.yaml", daemon_set("/agent", kind="Deployment"))
    assert [each["kind"] for each in programs(repo)["agent"]["workloads"]] == ["Deployment"]


def test_a_parent_chart_gives_values_to_its_subchart(repo):
    files = {
        "chart/values.yaml": "inner: {count: 9}\nglobal: {account: own}\n",
        "chart/charts/inner/Chart.yaml": "name: inner\n",
        "chart/charts/inner/values.yaml": "count: 2\nname: kept\n",
        "chart/charts/inner/templates/a.yaml": daemon_set(
            "/agent",
            "{{ .Values.name }}",
            kind="Deployment",
            spec="replicas: {{ .Values.count }}",
            pod="serviceAccountName: {{ .Values.global.account }}",
        ),
    }
    write(repo, CHART | files)
    (shipped,) = programs(repo)["agent"]["workloads"]
    assert (shipped["name"], shipped["replicas"], shipped["service_account"]) == ("kept", 9, "own")


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_however_saved(repo, save):
    spec = "{{- if .Values.yes }}\n  replicas: {{ .Values.count }}\n  {{- end }}"
    files = {**CHART, TEMPLATE: daemon_set("/agent", '{{ include "name" . }}', kind="Deployment", spec=spec)}
    write(repo, {name: save(text) if name.startswith("chart") else text for name, text in files.items()})
    shipped = [(each["name"], each["line"], each["replicas"]) for each in programs(repo)["agent"]["workloads"]]
    assert shipped == [("shop", 2, 7)]
