"""The methods of Airflow's KubernetesHook and AsyncKubernetesHook that read for their caller."""

from collections.abc import Iterator
from functools import partial

from msgspec.structs import replace

from kubeheft._clients.python.official.libraries import OFFICIAL
from kubeheft._clients.python.shared.keywords import KEYWORDS, is_true
from kubeheft._clients.query import Arg, keyword
from kubeheft._clients.reader import Reader
from kubeheft._clients.shared.resources import named
from kubeheft._clients.table import LibraryTable, Namespace, Sends
from kubeheft._facts import Fact, Library
from kubeheft._flow.index.sources import File

# The methods differ in what their callers can set, so there is a table for each kind.
_WITH_KEYWORDS = replace(OFFICIAL, name="Airflow", recipes=OFFICIAL.name)
_FOR_JOBS = Library(
    "Airflow",
    "python",
    paging="limit= and _continue= on the hook's batch_v1_client",
    label_selector="label_selector= on the hook's batch_v1_client",
    recipes=OFFICIAL.name,
)
_FOR_EVENTS = Library("Airflow", "python")

_PODS, _JOBS, _EVENTS = named("pods", ""), named("jobs", "batch"), named("events", "")
_FIRST, _SECOND = Namespace(Arg(0, "namespace")), Namespace(Arg(1, "namespace"))
_Method = partial(Sends, callee=r"airflow\.providers\..*(KubernetesHook\(\)|\.kubernetes\..*\.hook)\.\w+")
_PodList = partial(
    _Method,
    names=("get_namespaced_pod_list",),
    resource=_PODS,
    namespace=_SECOND,
    options={name: keyword(spelt) for name, spelt in KEYWORDS.items()} | {"label_selector": Arg(0, "label_selector")},
    returns="one object",  # the response, unread
)
_ROWS = {
    _WITH_KEYWORDS: (
        _PodList(verb="watch", when=lambda call: is_true(call.passed(Arg(2, "watch")))),
        _PodList(verb="list"),
        _Method(names=("get_pod",), verb="get", resource=_PODS, namespace=_SECOND),
    ),
    _FOR_JOBS: (
        _Method(names=("list_jobs_all_namespaces",), verb="list", resource=_JOBS),
        _Method(names=("list_jobs_from_namespace",), verb="list", resource=_JOBS, namespace=_FIRST),
        _Method(names=("get_job", "get_job_status"), verb="get", resource=_JOBS, namespace=_SECOND),
    ),
    _FOR_EVENTS: (
        _Method(
            names=("get_pod_events",),
            verb="list",
            resource=_EVENTS,
            namespace=_SECOND,
            object_name=Arg(0, "name"),
            name_field="involvedObject.name",
            options={"resource_version": Arg(2, "resource_version")},
        ),
    ),
}
_TABLES = [LibraryTable(library, "airflow.providers", *rows) for library, rows in _ROWS.items()]


def find(reader: Reader, file: File) -> Iterator[Fact]:
    return (fact for table in _TABLES for fact in table.find(reader, file))
