"""The official client's default configuration, from which a client that is given none takes its cluster."""

from kubeheft._clients.reader import Reader
from kubeheft._flow.control.dependence import arguments_of, is_computed_from
from kubeheft._flow.index.names import Variable
from kubeheft._flow.index.scopes import Ref
from kubeheft._flow.memo import remembered

_SETS_THE_DEFAULT = ("load_kube_config", "load_kube_config_from_dict", "load_config", "set_default")


def _nowhere(_: object) -> bool:
    return False


@remembered
def cluster_choices(reader: Reader) -> list[Ref]:
    """The expressions that choose the default cluster, with the arguments that callers pass down to them."""
    flow = reader.flow
    calls = (call for call in reader.all_calls(_SETS_THE_DEFAULT) if flow.callee(call).startswith("kubernetes"))
    choices = [given for call in calls for given in (*call.items, *(call.to(each.value) for each in call.entries))]
    for choice in choices:
        function = choice.scope
        used = [n for n in function.parameters if is_computed_from(flow, [choice], [Variable(function, n)], _nowhere)]
        for caller in flow.uses.callers(function) if used else ():
            passed = (given.unframed for name, given in arguments_of(caller, function) if name in used)
            choices += [given for given in passed if given not in choices]
    return choices
