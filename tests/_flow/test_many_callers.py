"""However many callers a wrapper has, the one that makes it costly is found, or the bound is named."""

import pytest

GO_WRAPPER = """package app

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/kubernetes"
)

func pods(cs kubernetes.Interface, selector string) {
	cs.CoreV1().Pods("").List(ctx, metav1.ListOptions{FieldSelector: selector})
}
"""
PYTHON_WRAPPER = """from kubernetes import client


def pods(api, selector):
    return api.list_pod_for_all_namespaces(field_selector=selector)
"""


def write(repo, language, name, selectors):
    if language == "go":
        repo.write("wrapper.go", GO_WRAPPER)
        callers = (f'func {name}{n}(cs Client) {{ pods(cs, "{each}") }}\n' for n, each in enumerate(selectors))
        repo.write(f"{name}.go", "package app\n\n" + "".join(callers))
    else:
        repo.write("wrapper.py", PYTHON_WRAPPER)
        callers = (f'def {name}{n}(api{n}):\n    pods(api{n}, "{each}")\n' for n, each in enumerate(selectors))
        repo.write(f"{name}.py", "from wrapper import pods\n" + "".join(callers))


@pytest.mark.parametrize("language", ["go", "py"])
@pytest.mark.parametrize("guilty", ["a", "z"])
@pytest.mark.parametrize("selector", ["spec.nodeName=a", "spec.nodeName=n{}"], ids=["equal", "different"])
def test_one_costly_caller_among_many(repo, language, guilty, selector):
    write(repo, language, "m", map(selector.format, range(120)))
    write(repo, language, guilty, [""])
    result = repo.run("check", "--format", "json").json
    [finding] = result["findings"]
    assert (finding["code"], finding["severity"], result["bounds"]) == ("KH104", "error", [])
    assert finding["via"][0]["path"] == f"{guilty}.{language}"


@pytest.mark.parametrize("language", ["go", "py"])
def test_many_equal_callers(repo, language):
    write(repo, language, "m", [""] * 200)
    assert [each["severity"] for each in repo.findings()] == ["error"]


def test_a_timer_in_the_last_of_many_callers(repo):
    write(repo, "py", "m", [""] * 100)
    repo.write("z.py", "import time\nfrom wrapper import pods\nwhile True:\n    pods(api, '')\n    time.sleep(5)\n")
    assert repo.found() == ["wrapper.py:5 KH202"]


@pytest.mark.parametrize("command", ["check", "cost"])
def test_a_bound_is_named(repo, command):
    steps = "".join(f"def step{n + 1}(api, selector):\n    step{n}(api, selector)\n" for n in range(12))
    repo.write("a.py", f"{PYTHON_WRAPPER.replace('def pods', 'def step0')}{steps}step12(client.CoreV1Api(), '')\n")
    result = repo.run(command, "--format", "json")
    assert {(each["path"], each["line"], each["at"]["path"]) for each in result.json["bounds"]} == {("a.py", 5, "a.py")}
    assert "note: a.py:5: partly unknown, as " in result.err


def test_cost_counts_the_rows_that_it_could_not_follow(repo):
    repo.write("a.py", "from kubernetes import client\nclient.CoreV1Api().list_node(**load())\n")
    shown = repo.run("cost").out
    assert "in 1 request." in shown
    assert "0 calls" not in shown
