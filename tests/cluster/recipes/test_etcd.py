"""The recipes for etcd's own clients, against an etcd that serves nothing else."""

import math
import time
from base64 import b64encode

import pytest

from lab.cluster import running_etcd
from lab.suggestions.job import CALLS, recipes_for
from lab.suggestions.relay import Relay

KEY = b64encode(b"/shop/door").decode()


@pytest.fixture
def etcd():
    with running_etcd() as cluster:
        cluster.etcd("kv/put", {"key": KEY, "value": b64encode(b"open").decode()})
        yield cluster


@pytest.mark.parametrize("recipe", recipes_for("reuse", etcd=True))
def test_reuse_connects_once(etcd, both, recipe):
    before, after = both(etcd, recipe, relay=Relay, argument="/shop/door")
    assert before.result() == after.result() == ["open"] * CALLS
    # gRPC for Python sometimes hands a new client the connection of one that is still closing.
    assert len(before.relay.connections) > len(after.relay.connections) == 1


@pytest.mark.parametrize("recipe", recipes_for("backoff", etcd=True))
def test_backoff_pauses_while_it_is_denied(etcd, start, recipe):
    for user in ("root", "reader"):
        etcd.etcd("auth/user/add", {"name": user, "password": user})
        etcd.etcd("auth/role/add", {"name": user})
        etcd.etcd("auth/user/grant", {"user": user, "role": user})
    etcd.etcd("auth/enable", {})
    token = etcd.etcd("auth/authenticate", {"name": "root", "password": "root"})["token"]
    prefix = {"key": b64encode(b"/shop/").decode(), "range_end": b64encode(b"/shop0").decode()}

    def denials():
        return etcd.etcd_metric("grpc_server_handled_total", 'PermissionDenied.*"Range"')

    def backs_off(form, least):
        earlier, began = denials(), time.monotonic()
        run = start(etcd, recipe, form, relay=Relay, argument="/shop/")
        run.wait_for(lambda _: denials() >= earlier + least, f"{least} denials")
        etcd.etcd("auth/role/grant", {"name": "reader", "perm": {"permType": "READ", **prefix}}, token)
        assert run.result() == ["open"]
        etcd.etcd("auth/role/revoke", {"role": "reader", **prefix}, token)
        # Pauses of at least 0.5 s, 1 s, 2 s and so on leave room for only so many, however slow the machine is.
        return denials() - earlier <= math.log2(1 + (time.monotonic() - began) / 0.5)

    assert (backs_off("before", 20), backs_off("after", 2)) == (False, True)
