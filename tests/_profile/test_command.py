"""What a real server cannot be made to do on demand. The rest is in tests/cluster."""

import json
import socket
import sys
import threading
import tomllib
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from kubeheft._cli.group import run
from kubeheft._profile import connection

LISTED = {"namespaced": True, "verbs": ["list", "watch"]}
GROUPS = [{"name": name, "versions": [{"version": "v1"}]} for name in ("metrics.k8s.io", "down.io", "a.io")]
FIELDS = {"spec": {"versions": [{"selectableFields": [{"jsonPath": ".spec.colour"}]}]}}
ANSWERS = {
    "/version": {"gitVersion": "v1.32.1-eks-1"},
    "/apis": {"groups": GROUPS},
    "/api/v1": {"resources": [{"name": "pods", **LISTED}, {"name": "services", **LISTED}]},
    "/api/v1/pods": {"metadata": {}, "items": [{"spec": "x" * 100}]},
    "/api/v1/services": {"metadata": {"continue": "more"}, "items": [{}]},
    "/apis/metrics.k8s.io/v1": {"resources": [{"name": "pods", "namespaced": True, "verbs": ["list"]}]},
    "/apis/a.io/v1": {"resources": [{"name": "widgets", "storageVersionHash": "x", **LISTED}]},
    "/apis/a.io/v1/widgets": {"metadata": {}, "items": []},
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.a.io": FIELDS,
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.paths.append(path)
        throttled = path == "/api/v1/pods" and self.server.throttles > 0
        self.server.throttles -= throttled
        self.send_response(429 if throttled else 200 if path in ANSWERS else 503)
        self.send_header("Retry-After", "3")
        self.end_headers()
        self.wfile.write(json.dumps(ANSWERS.get(path)).encode())

    def log_message(self, *_):
        pass


def write_kubeconfig(folder, port, user=None):
    config = {
        "current-context": "test",
        "clusters": [{"name": "test", "cluster": {"server": f"http://127.0.0.1:{port}"}}],
        "users": [{"name": "test", "user": user or {"token": "t"}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
    }
    (folder / "config").write_text(json.dumps(config))


@pytest.fixture
def server(tmp_path, monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.pauses, server.throttles = [], [], 0
        monkeypatch.setattr(connection.time, "sleep", server.pauses.append)
        monkeypatch.chdir(tmp_path)
        write_kubeconfig(tmp_path, server.server_port)
        (tmp_path / "out.toml").write_text("nodes = 3\n")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def profile(*flags):
    return run(["profile", "--kubeconfig", "config", "--output", "out.toml", *flags])


def assert_fails(tmp_path, capsys, problem, *flags):
    assert profile(*flags) == 2
    [line] = capsys.readouterr().err.splitlines()
    assert problem in line
    assert (tmp_path / "out.toml").read_text() == "nodes = 3\n"
    return line


def test_what_cannot_be_measured_safely_is_named_and_skipped(server, tmp_path, capsys):
    assert profile() == 0
    said = capsys.readouterr().err
    assert "(HTTP 503): down.io" in said
    assert "may not page): pods.metrics.k8s.io" in said
    assert "how many there are): services" in said
    assert "/apis/metrics.k8s.io/v1/pods" not in server.paths
    written = tomllib.loads((tmp_path / "out.toml").read_text())["resources"]
    assert written["pods.metrics.k8s.io"] == {"count": 1}
    assert written["ciliumendpoints.cilium.io"] == {"count": 0}
    assert written["widgets.a.io"] == {"count": 0, "selectable_fields": ["spec.colour"]}


def test_429_is_waited_out(server):
    server.throttles = 2
    assert profile() == 0
    assert server.pauses == [3, 3]


def test_a_server_that_stays_overloaded_is_left_alone(server, tmp_path, capsys):
    server.throttles = 100
    assert_fails(tmp_path, capsys, "is overloaded")


def test_unreachable_cluster(server, tmp_path, capsys):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        write_kubeconfig(tmp_path, closed.getsockname()[1])
        assert assert_fails(tmp_path, capsys, "cannot profile http://127.0.0.1").endswith("Connection refused")


def test_bad_kubeconfig(server, tmp_path, capsys):
    assert_fails(tmp_path, capsys, "absent: no such kubeconfig", "--kubeconfig", "absent")
    assert_fails(tmp_path, capsys, "name other", "--context", "other")
    plugin = {"apiVersion": "client.authentication.k8s.io/v1", "command": str(tmp_path / "no-plugin")}
    write_kubeconfig(tmp_path, server.server_port, {"exec": plugin})
    assert_fails(tmp_path, capsys, "no-plugin")
    (tmp_path / "config").write_text("token: [hunter2")
    assert "hunter2" not in assert_fails(tmp_path, capsys, "not valid YAML")
    assert server.paths == []


def test_bad_output_is_found_before_any_request(server, tmp_path, capsys):
    assert_fails(tmp_path, capsys, "is not a cluster profile", "--output", "config")
    assert_fails(tmp_path, capsys, "folder does not exist", "--output", "absent/out.toml")
    assert server.paths == []


def test_without_the_extra(server, tmp_path, capsys, monkeypatch):
    monkeypatch.setitem(sys.modules, "kubernetes.client.rest", None)
    assert_fails(tmp_path, capsys, "[profile] extra")
