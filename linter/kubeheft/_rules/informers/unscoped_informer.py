from collections.abc import Iterator

from msgspec.structs import replace

from kubeheft._facts import HOLE, Informer, Option, Via
from kubeheft._findings import Finding
from kubeheft._rules import links
from kubeheft._rules.example import Example
from kubeheft._rules.options import never_selects
from kubeheft._rules.program import Program
from kubeheft._rules.rule import Rule
from kubeheft._server import format_bytes, key_of

_BULKY = ("secrets", "configmaps")
_OWN_NODE_FIELD = {"pods": "spec.nodeName", "nodes": "metadata.name"}


def check(program: Program) -> Iterator[Finding]:
    for informer in program.all(Informer):
        if informer.scope != "cluster" or not informer.resource or not never_selects(informer.options):
            continue
        resource = key_of(informer.resource)
        if resource in _OWN_NODE_FIELD and informer.own_node:
            yield _per_node(program, informer, resource, Via(informer.own_node, "only its own node matters here"))
        elif resource in _BULKY and not informer.metadata_only and not informer.hidden:
            yield _bulky(program, informer, resource)


def _per_node(program: Program, informer: Informer, resource: str, evidence: Via) -> Finding:
    field, weighed = _OWN_NODE_FIELD[resource], program.weigh(informer)
    own = replace(informer, options=replace(informer.options, field_selector=Option((f"{field}={HOLE}",))))
    size, own_size = (format_bytes(each.cost.returned_bytes) for each in (weighed, program.weigh(own)))
    message = f"This informer caches all {resource} ({size}) in a program that only cares for its own node"
    advice = f"Give it the field selector {field}=<this node>: {own_size}, and no other node's changes."
    severity = replace(weighed, replicas=max(weighed.replicas, program.target.cluster.nodes)).severity(1)
    return RULE.finding(informer.place, severity, message, advice, weighed=weighed, via=[*informer.via, evidence])


def _bulky(program: Program, informer: Informer, resource: str) -> Finding:
    weighed, library = program.weigh(informer), informer.library

    def size(**changes: object) -> str:
        return format_bytes(program.weigh(replace(informer, **changes)).cost.returned_bytes)

    message = f"This informer caches all {resource} in the cluster, contents included ({size()})"
    advice = f"Limit it to a namespace ({size(scope='namespace')}), or select the ones it needs by label or name."
    if not library.informer:  # a framework's handler filters run in the client
        advice += f" A handler's own filter does not reach the server: use {library.label_selector}."
    if library.metadata_only:
        advice += (
            f"\nIf it must see them all, watch metadata only with {library.metadata_only} ({size(metadata_only=True)})"
            " and get the contents when they are needed."
        )
    return RULE.finding(informer.place, weighed.severity(1), message, advice, weighed=weighed, via=informer.via)


RULE: Rule = Rule(
    code="KH302",
    name="unscoped-informer",
    summary="An informer caches every Secret or ConfigMap, or every Pod or Node where only its own node matters.",
    explanation="""\
Secrets and ConfigMaps run to a megabyte each, and most belong to someone else, such as Helm's release records. An
informer with no namespace or selector fetches them all at each start, keeps them in memory, and is sent every change.

An agent that runs on each node and watches all Pods or Nodes makes traffic grow with the square of the cluster's size.
That case is weighed as one replica per node.

A transform function trims the client's memory only. The server still sends everything.""",
    examples=(
        Example(
            "go",
            """
func Tokens(cs kubernetes.Interface) cache.SharedIndexInformer {
    factory := informers.NewSharedInformerFactory(cs, 0)
    return factory.Core().V1().Secrets().Informer()
}
""",
            {"Factory(cs, 0)": 'FactoryWithOptions(cs, 0, informers.WithNamespace("tokens"))'},
        ),
        Example(
            "python",
            """
def tokens():
    core = client.CoreV1Api()
    return informer.SharedInformer(core.list_secret_for_all_namespaces)
""",
            {"_namespaces)": '_namespaces, label_selector="app=tokens")'},
        ),
    ),
    references=(links.FIELD_SELECTORS,),
    check=check,
)
