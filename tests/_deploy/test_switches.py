import pytest

from kubeheft._analysis import Shipping, open_cache
from kubeheft._project.workspace import Workspace
from tests.samples import SAVINGS

ENV = "KUBE_FEATURE_WatchListClient"


def switches(repo):
    return Shipping(Workspace(), {}, open_cache(False)).of(repo.root).switches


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
        ("Dockerfile", f"FROM a\nENV A=1 \\\n    {ENV}=true\n", [True]),
        ("agent.Dockerfile", f"FROM a\nENV {ENV} false\n", [False]),
        ("Dockerfile.dev", f"FROM a\nENV {ENV}=$STREAM\n", [None]),
        ("tests/a.yaml", f"{ENV}: true\n", []),
    ],
)
def test_switches(repo, name, text, expected):
    repo.write(name, text)
    assert [switch.enabled for switch in switches(repo)] == expected


@pytest.mark.parametrize(("value", "enabled"), [('"false"', True), ('""', False)])
def test_the_alpha_variable_is_on_for_any_text(repo, value, enabled):
    repo.write("a.yaml", f"- name: ENABLE_CLIENT_GO_WATCH_LIST_ALPHA\n  value: {value}\n")
    assert [(switch.alpha, switch.enabled) for switch in switches(repo)] == [(True, enabled)]


@pytest.mark.parametrize("save", SAVINGS.values(), ids=SAVINGS)
def test_however_saved(repo, save):
    repo.write("déploiement a/agent.yml", save(f"kind: DaemonSet\n# café\nenv:\n- name: {ENV}\n  value: true\n"))
    assert [(switch.place.line, switch.enabled) for switch in switches(repo)] == [(4, True)]
