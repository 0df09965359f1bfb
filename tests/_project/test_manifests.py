import pytest

from kubeheft._project.manifests import daemon_sets, watch_list_switches
from tests.samples import SAVINGS

ENV = "KUBE_FEATURE_WatchListClient"


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.yaml", f'env:\n- name: {ENV}\n  value: "true"\n', [True]),
        ("a.yaml", f'env:\n  - value: "False"\n    name: {ENV}\n  - name: B\n    value: "true"\n', [False]),
        ("a.yaml", f'- name: {ENV}\n  valueFrom: {{}}\n- name: B\n  value: "true"\n', [None]),
        ("a.yaml", f'- name: {ENV}\n  # why\n\n  value: "1"\n', [True]),
        ("a.yaml", f'env: [{{name: A, value: "false"}}, {{name: {ENV}, value: "true"}}]\n', [True]),
        ("a.yaml", f'env: [{{value: "false", name: "{ENV}"}}]\n', [False]),
        ("a.yaml", f"data:\n  {ENV}: 'true'\n", [True]),
        ("a.yaml", "args:\n- --feature-gates=A=false,WatchListClient=true,B=false\n", [True]),
        ("values.yaml", "featureGates:\n  WatchListClient: false # for now\n", [False]),
        ("a.yaml", f"- name: {ENV}\n  value: {{{{ .Values.stream | quote }}}}\n", [None]),
        ("a.yaml", f'{{{{- if .Values.a }}}}\n- name: {ENV}\n  value: "true"\n{{{{- end }}}}\n', [True]),
        ("_a.tpl", '- "--feature-gates=WatchListClient={{ .Values.WatchListClient }}"\n', [None]),
        ("a.yaml", f"# {ENV}=true\n{{{{/* {ENV}=true\n*/}}}}\n", []),
        ("a.yaml", "description: needs the WatchListClient gate\n", []),
        ("a.yaml", f"command: echo ${{{ENV}:-true}}\n", []),
        ("Dockerfile", f"ENV A=1 \\\n    {ENV}=true\n", [True]),
        ("agent.Dockerfile", f"ENV {ENV} false\n", [False]),
        ("Dockerfile.dev", f"ENV {ENV}=$STREAM\n", [None]),
        ("tests/a.yaml", f"{ENV}: true\n", []),
    ],
)
def test_switches(repo, name, text, expected):
    repo.write(name, text)
    assert [switch.enabled for switch in watch_list_switches(repo.root)] == expected


@pytest.mark.parametrize(("value", "enabled"), [('"false"', True), ('""', False)])
def test_the_alpha_variable_is_on_for_any_text(repo, value, enabled):
    repo.write("a.yaml", f"- name: ENABLE_CLIENT_GO_WATCH_LIST_ALPHA\n  value: {value}\n")
    assert [(switch.alpha, switch.enabled) for switch in watch_list_switches(repo.root)] == [(True, enabled)]


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_however_saved(repo, save):
    path = repo.write("déploiement a/agent.yml", save(f"kind: DaemonSet\n# café\nenv:\n- name: {ENV}\n  value: true\n"))
    assert [(switch.line, switch.enabled) for switch in watch_list_switches(repo.root)] == [(4, True)]
    assert daemon_sets(repo.root) == (str(path),)


def test_a_reference_to_a_daemon_set_defines_none(repo):
    repo.write("a.yaml", "kind: Pod\nownerReferences:\n- name: a\n  kind: DaemonSet\n")
    assert daemon_sets(repo.root) == ()
