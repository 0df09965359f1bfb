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

_NAME, _PROVIDERS = "Airflow", "airflow.providers"
_Method = partial(Sends, callee=r"airflow\.providers\..*(KubernetesHook\(\)|\.kubernetes\..*\.hook)\.\w+")
_SECOND = Namespace(Arg(1, "namespace"))
_PODS, _JOBS, _EVENTS = named("pods", ""), named("jobs", "batch"), named("events", "")

# This one passes its keywords on to the official client, and returns the response unread.
_PodList = partial(
    _Method,
    names=("get_namespaced_pod_list",),
    resource=_PODS,
    namespace=_SECOND,
    options={name: keyword(spelt) for name, spelt in KEYWORDS.items()} | {"label_selector": Arg(0, "label_selector")},
    returns="one object",
)
_PodEvents = partial(
    _Method,
    resource=_EVENTS,
    namespace=_SECOND,
    object_name=Arg(0, "name"),
    name_field="involvedObject.name",
    options={"resource_version": Arg(2, "resource_version")},
)

_TABLES = (
    LibraryTable(
        replace(OFFICIAL, name=_NAME),
        _PROVIDERS,
        _PodList(verb="watch", when=lambda call: is_true(call.passed(Arg(2, "watch")))),
        _PodList(verb="list"),
    ),
    LibraryTable(
        Library(
            _NAME,
            "python",
            paging="limit= and _continue= on the hook's batch_v1_client",
            label_selector="label_selector= on the hook's batch_v1_client",
        ),
        _PROVIDERS,
        _Method(names=("list_jobs_all_namespaces",), verb="list", resource=_JOBS),
        _Method(
            names=("list_jobs_from_namespace",), verb="list", resource=_JOBS, namespace=Namespace(Arg(0, "namespace"))
        ),
        _Method(names=("get_job", "get_job_status"), verb="get", resource=_JOBS, namespace=_SECOND),
        _Method(names=("get_pod",), verb="get", resource=_PODS, namespace=_SECOND),
    ),
    LibraryTable(
        Library(_NAME, "python", resume="the hook's watch_pod_events"),
        _PROVIDERS,
        _PodEvents(names=("get_pod_events",), verb="list"),
    ),
    LibraryTable(
        Library(_NAME, "python", resume="resource_version= the last one seen"),
        _PROVIDERS,
        _PodEvents(names=("watch_pod_events",), verb="watch"),
    ),
)


def find(reader: Reader, file: File) -> Iterator[Fact]:
    return (fact for table in _TABLES for fact in table.find(reader, file))
