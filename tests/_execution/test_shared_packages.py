"""Programs of one module that call the same helper, each with its own arguments."""

import pytest

from tests._execution.shipping import CLIENT, cost, go_file, write

LIST_WATCH = 'cache.NewListWatchFromClient(cs.CoreV1().RESTClient(), "nodes", "", {})'
ALL = LIST_WATCH.format("fields.Everything()")
ONE = LIST_WATCH.format('fields.OneTermEqualSelector("metadata.name", os.Getenv("NODE"))')


def selectors(repo, parameter, test, agent, manager):
    helper = f"""func Watch({parameter}) {{
        var source *cache.ListWatch
        if {test} {{ source = {ALL} }} else {{ source = {ONE} }}
        cache.NewSharedInformer(source, &corev1.Node{{}}, 0).Run(nil)
    }}"""
    programs = {
        f"cmd/{name}/main.go": go_file(f'func main() {{ name := os.Getenv("NODE"); shared.Watch({argument}) }}')
        for name, argument in {"agent": agent, "manager": manager}.items()
    }
    write(repo, {"shared/watch.go": go_file(CLIENT, helper, package="shared"), **programs})
    return {
        program: row["options"]["field_selector"]["state"]
        for row in cost(repo)["requests"]
        for program in row["programs"]
    }


@pytest.mark.parametrize(
    ("parameter", "test", "agent", "manager"),
    [("all bool", "all", "false", "true"), ("name *string", "name == nil", "&name", "nil")],
)
def test_each_program_gets_the_list_watch_that_its_arguments_choose(repo, parameter, test, agent, manager):
    found = selectors(repo, parameter, test, agent, manager)
    assert found == {"agent": "set", "manager": "unset"}


def test_a_pointer_that_may_be_nil_decides_nothing(repo):
    found = selectors(repo, "name *string", "name == nil", "lookup.Name(name)", "lookup.Name(name)")
    assert found == {"agent": "unknown", "manager": "unknown"}
