"""What an HTTP handler sends, where its client has a say."""

import pytest

from tests._execution.shipping import CLIENT, cost, go_file, listing, write

PAGE = f"""func page(token string) string {{
    pods, _ := {listing("Pods", options="Limit: 100, Continue: token")}
    return pods.Continue
}}"""
ALL_PODS = 500_000_000


def returned(repo, body):
    handler = f"func serve(w http.ResponseWriter, r *http.Request) {{ {body} }}"
    main = 'func main() { http.HandleFunc("/", serve); http.ListenAndServe("127.0.0.1:0", nil) }'
    write(repo, {"main.go": go_file(CLIENT, PAGE, handler, main)})
    (row,) = cost(repo)["requests"]
    return row["cost"]["returned_bytes"]


def test_a_token_from_the_client_gets_one_page(repo):
    assert returned(repo, 'w.Write([]byte(page(r.FormValue("continue"))))') < ALL_PODS / 100


@pytest.mark.parametrize(
    "body",
    [
        'for token := page(""); token != ""; { token = page(token) }',
        'var rest func(string); rest = func(t string) { if t = page(t); t != "" { rest(t) } }; rest("")',
    ],
    ids=["loop", "recursion"],
)
def test_a_handler_that_follows_the_token_gets_all_pages(repo, body):
    assert returned(repo, body) > ALL_PODS


def serve(repo, decorator, body):
    head = "import flask\nfrom kubernetes import client\napp, api = flask.Flask('a'), client.CoreV1Api()\n"
    repo.write("app.py", f"{head}@app.{decorator}\ndef handle():\n    {body}\n")
    return [row["when"] for row in cost(repo)["requests"]]


@pytest.mark.parametrize("scope", ["(asked or 'one')", "(asked or 'one').strip()", "(asked or 'one').format()"])
def test_a_default_is_not_all_that_the_client_may_ask_for(repo, scope):
    body = f"asked = flask.request.args.get('scope')\n    if {scope} == 'all': return api.list_node()"
    assert serve(repo, "route('/')", body) == ["event"]


@pytest.mark.parametrize("hook", ["before_request", "context_processor"])
def test_a_hook_runs_with_each_request(repo, hook):
    assert serve(repo, hook, "return api.list_node()") == ["event"]
