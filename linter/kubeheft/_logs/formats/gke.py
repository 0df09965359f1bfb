"""Entries of GKE's Cloud Logging, which have neither the query nor the latency of a request."""

import re
from typing import Any

from kubeheft._logs.events import COMPLETE, STARTED, moment_of
from kubeheft._logs.omissions import Unreadable

PAYLOADS = ("protoPayload", "protopayload_auditlog")  # the second is BigQuery's
_HTTP_OF_GRPC = {0: 200, 3: 400, 4: 504, 5: 404, 6: 409, 7: 403, 8: 429, 9: 400, 10: 409, 12: 501, 14: 503, 16: 401}
_RESOURCE = re.compile(r"(?!apis?/|openapi/|openid/)[^/]+/v\d[^/]*/")
_FOREIGN = "an entry of another Google Cloud service"


def fields_of(entry: dict[str, Any]) -> dict[str, Any]:
    payload = entry.get(PAYLOADS[0]) or entry[PAYLOADS[1]]
    if payload.get("serviceName", "k8s.io") != "k8s.io":  # a custom resource's method does not start with io.k8s
        raise Unreadable(_FOREIGN)
    operation, caller = entry.get("operation") or {}, payload.get("requestMetadata") or {}
    return {
        "auditID": operation.get("id") or entry.get("insertId", ""),
        **stage_of(bool(operation.get("first")), bool(operation.get("last"))),
        "verb": payload["methodName"].rpartition(".")[2],
        "requestURI": uri_of(payload.get("resourceName") or ""),
        "user": {"username": (payload.get("authenticationInfo") or {}).get("principalEmail") or ""},
        "userAgent": caller.get("callerSuppliedUserAgent") or "",
        "sourceIPs": [caller["callerIp"]] if caller.get("callerIp") else [],
        "responseStatus": {"code": http_status(int((payload.get("status") or {}).get("code") or 0))},
        "requestReceivedTimestamp": moment_of(entry.get("timestamp")),
        "kubeheft.hasQuery": False,
    }


def uri_of(resource_name: str) -> str:
    name = resource_name.lstrip("/")
    if name.startswith("projects/"):
        raise Unreadable(_FOREIGN)
    if not _RESOURCE.match(name):
        return f"/{name}"
    return f"/api/{name.removeprefix('core/')}" if name.startswith("core/") else f"/apis/{name}"


def stage_of(is_first: bool, is_last: bool) -> dict[str, Any]:
    return {"stage": STARTED if is_first and not is_last else COMPLETE, "kubeheft.isHalf": is_first != is_last}


def http_status(code: int) -> int:
    """GKE logs gRPC's codes, which are all below HTTP's."""
    return code if code >= 100 else _HTTP_OF_GRPC.get(code, 500)
