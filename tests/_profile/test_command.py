"""What a real server cannot be made to do on demand. The rest is in tests/cluster."""

import json
import socket
import sys
import threading
import time
import tomllib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import pytest

from kubeheft._cli.group import run
from kubeheft._profile import connection

LISTED = {"namespaced": True, "verbs": ["list", "watch"]}
GROUPS = [{"name": name, "versions": [{"version": "v1"}]} for name in ("metrics.k8s.io", "down.io", "a.io")]
FIELDS = {"spec": {"versions": [{"selectableFields": [{"jsonPath": ".spec.colour"}]}]}}
ANSWERS = {
    "/version": {"gitVersion": "v1.32.1-eks-1"},
    "/apis": {"groups": GROUPS},
    "/api/v1": {"resources": [{"name": name, **LISTED} for name in ("pods", "nodes", "secrets", "services")]},
    "/api/v1/nodes": {"metadata": {"resourceVersion": "8"}, "items": [{}]},
    "/api/v1/secrets": {"metadata": {"resourceVersion": "9"}, "items": [{}]},
    "/api/v1/pods": {"metadata": {"resourceVersion": "7"}, "items": [{"spec": "x" * 100}]},
    "/api/v1/services": {"metadata": {"continue": "more"}, "items": [{}]},
    "/apis/metrics.k8s.io/v1": {"resources": [{"name": "pods", "namespaced": True, "verbs": ["list"]}]},
    "/apis/a.io/v1": {"resources": [{"name": "widgets", "storageVersionHash": "x", **LISTED}]},
    "/apis/a.io/v1/widgets": {"metadata": {}, "items": None},
    "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/widgets.a.io": FIELDS,
}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        path, _, query = self.path.partition("?")
        if "watch=" in query:
            self.watch(path.rpartition("/")[2], dict(parse_qsl(query)))
            return
        self.server.paths.append(path)
        throttled = path == "/api/v1/pods" and self.server.throttles > 0
        self.server.throttles -= throttled
        self.send_response(429 if throttled else 200 if path in ANSWERS else 503)
        self.send_header("Retry-After", "3")
        self.end_headers()
        self.wfile.write(json.dumps(ANSWERS.get(path)).encode())

    def watch(self, plural, query):
        """A test gives a status, or lines to send. Among those, "close" ends the answer early and "cut" breaks it."""
        self.server.watches[plural] = query, self.headers["Accept"]
        stream = self.server.streams.get(plural, [])
        if isinstance(stream, int):
            self.send_error(stream)
            return
        self.send_response(200)
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for line in stream:
            if line == "cut":
                return
            if line == "close":
                break
            for part in (line[:5], line[5:] + "\n"):
                self.wfile.write(f"{len(part):x}\r\n{part}\r\n".encode())
        else:
            threading.Event().wait(int(query["timeoutSeconds"]))
        self.wfile.write(b"0\r\n\r\n")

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
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.paths, server.pauses, server.throttles = [], [], 0
        server.watches, server.streams = {}, {}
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
    assert written["pods"]["shape"]["values"] == 2
    assert written["ciliumendpoints.cilium.io"] == {"count": 0}
    assert written["widgets.a.io"] == {"count": 0, "selectable_fields": ["spec.colour"]}


def events(*types):
    return [json.dumps({"type": each, "object": {"metadata": {"name": "a"}}}) for each in types]


def rates(folder):
    written = tomllib.loads((folder / "out.toml").read_text())["resources"]
    return {key: entry["changes_per_hour"] for key, entry in written.items() if "changes_per_hour" in entry}


def test_nothing_is_watched_unless_asked(server, tmp_path):
    assert profile() == 0
    assert (server.watches, rates(tmp_path)) == ({}, {})


def test_changes_are_counted_from_now_in_metadata_alone(server, tmp_path, capsys):
    server.streams = {"pods": events("ADDED", "MODIFIED", "BOOKMARK", "DELETED") * 2, "nodes": events("BOOKMARK") * 9}
    assert profile("--watch-seconds", "1") == 0
    assert rates(tmp_path) == {"pods": pytest.approx(6 * 3600, rel=0.2)}
    assert "to tell the rate of 1 of 2 resources" in capsys.readouterr().err
    assert {plural: query["resourceVersion"] for plural, (query, _) in server.watches.items()} == {
        "pods": "7",
        "nodes": "8",
    }
    assert all(";as=PartialObjectMetadata;" in accept for _, accept in server.watches.values())


def test_watches_run_together_and_take_in_secrets_only_when_they_are_sampled(server):
    start = time.monotonic()
    assert profile("--watch-seconds", "2", "--sample-secrets") == 0
    assert time.monotonic() - start < 5
    assert server.watches.keys() == {"pods", "nodes", "secrets"}


@pytest.mark.parametrize(
    ("stream", "reason"),
    [
        (403, "forbidden"),
        ([*events("ADDED") * 9, "cut"], "the connection broke"),
        ([*events("ADDED") * 9, "close"], "the watch was closed early"),
        (['{"type": "ERROR", "object": {"code": 410}}', "close"], "the server ended the watch with HTTP 410"),
        (["<html>", "close"], "the answer is not what a Kubernetes API sends"),
    ],
)
def test_a_watch_that_fails_costs_only_its_own_rate(server, tmp_path, capsys, stream, reason):
    server.streams = {"pods": stream, "nodes": events("MODIFIED") * 9}
    assert profile("--watch-seconds", "1") == 0
    assert f"warning: could not watch ({reason}): pods\n" in capsys.readouterr().err
    assert rates(tmp_path).keys() == {"nodes"}
    assert tomllib.loads((tmp_path / "out.toml").read_text())["resources"]["pods"]["count"] == 1


def test_an_overloaded_server_is_asked_for_no_more_watches(server, tmp_path, capsys):
    server.streams = {"pods": 429}
    assert profile("--watch-seconds", "1") == 0
    assert "is overloaded (HTTP 429); try again later): nodes, pods\n" in capsys.readouterr().err
    assert server.watches.keys() == {"pods"}
    assert "127.0.0.1" not in (tmp_path / "out.toml").read_text()


def test_no_watch_starts_without_a_version(server, capsys, monkeypatch):
    monkeypatch.setitem(ANSWERS, "/api/v1/pods", {"metadata": {}, "items": [{}]})
    assert profile("--watch-seconds", "1") == 0
    assert "no version to watch from): pods" in capsys.readouterr().err
    assert "pods" not in server.watches


@pytest.mark.parametrize("seconds", ["0", "-5", "3601", "1.5", "1m", ""])
def test_a_bad_window_is_found_before_any_request(server, capsys, seconds):
    assert profile("--watch-seconds", seconds) == 2
    assert "--watch-seconds" in capsys.readouterr().err
    assert server.paths == []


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
