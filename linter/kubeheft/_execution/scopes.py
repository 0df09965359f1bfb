"""How far a request reaches as one program is shipped, where its code leaves the namespace open."""

import re

from kubeheft._deploy.shipped import Shipped, widest_allowed
from kubeheft._execution.runs import Run
from kubeheft._facts import Informer, OpenNamespace, Request, RequestScope, Setting, Via
from kubeheft._holes import HOLE

_PICKS_A_SCOPE = re.compile(r"(?i)watch|scope|target|namespaces")


def scope_as_shipped(
    fact: Request | Informer, run: Run, shipped: Shipped, stated: str | None
) -> tuple[RequestScope, Via | None]:
    """A fact's scope in one run, with what shows it to be the whole cluster, if anything does.

    `stated` is the program's `namespaces` setting.
    """
    if fact.scope == "cluster" or not (fact.open_namespace or fact.scope == "unknown"):
        return fact.scope, None
    if stated:
        return "cluster" if stated == "all" else "namespace", None
    scope, reason = _by_settings(fact.open_namespace or OpenNamespace(), fact.scope, run)
    if scope == "namespace" or not run.launch or not fact.resource:
        return scope, reason
    workload = run.launch.container.workload
    grants = [each for each in shipped.grants if each.account == workload.service_account]
    # Another way to install the program may give an account of the same name other rights.
    own = [each for each in grants if run.launch.container.place in each.containers]
    allowed = widest_allowed(own or grants, fact.resource.plural)
    if allowed == "cluster" and scope == "unknown" and isinstance(fact, Informer):
        return "cluster", Via(workload.place, "its ServiceAccount may list them in all namespaces")
    return ("namespace", None) if allowed == "namespace" else (scope, reason)


def _by_settings(opening: OpenNamespace, unsettled: RequestScope, run: Run) -> tuple[RequestScope, Via | None]:
    given = [(each, value) for each in opening.settings if (value := _value(each, run)) is not None]
    if run.launch and given:
        if empty := next((each for each, value in given if not value or (value == "*" and opening.names_all)), None):
            return "cluster", Via(run.launch.container.place, f"{_spelt(empty)} is left empty here: all namespaces")
        is_hidden = any(value == HOLE and not run.launch.is_filled(each.name) for each, value in given)
        return "unknown" if is_hidden else "namespace", None
    if opening.names_all == "by default" and opening.named_at:
        return "cluster", Via(opening.named_at, "all namespaces, by default")
    for setting in (each for each in opening.settings if each.default == ""):
        if run.launch and not (setting.kind == "environment" and run.launch.container.takes_more_environment):
            return "cluster", Via(run.launch.container.place, f"{_spelt(setting)} is not set here: all namespaces")
        if setting.kind == "flag":
            return "cluster", Via(setting.place, f"{_spelt(setting)} is empty by default: all namespaces")
        if _PICKS_A_SCOPE.search(setting.name):
            return "unknown", None
    return "unknown" if opening.names_all else unsettled, None


def _value(setting: Setting, run: Run) -> str | None:
    if not run.launch:
        return None
    return run.launch.flag(setting.name) if setting.kind == "flag" else run.launch.variable(setting.name)


def _spelt(setting: Setting) -> str:
    return f"--{setting.name}" if setting.kind == "flag" else setting.name
