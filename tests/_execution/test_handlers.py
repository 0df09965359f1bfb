"""A list that an HTTP handler sends with a continue token."""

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
