"""Entries of GKE's Cloud Logging, which have neither the query nor the latency of a request."""

from typing import Any

from kubeheft._logs.events import COMPLETE, STARTED

_HTTP_OF_GRPC = {0: 200, 3: 400, 4: 504, 5: 404, 7: 403, 8: 429, 14: 503, 16: 401}


def fields_of(entry: dict[str, Any]) -> dict[str, Any] | None:
    payload = entry["protoPayload"]
    if not payload["methodName"].startswith("io.k8s."):
        return None
    operation, caller = entry.get("operation") or {}, payload.get("requestMetadata") or {}
    name, status = payload["resourceName"].lstrip("/"), payload.get("status") or {}
    return {
        "auditID": operation.get("id") or entry.get("insertId", ""),
        "stage": STARTED if operation.get("first") and not operation.get("last") else COMPLETE,
        "verb": payload["methodName"].rpartition(".")[2],
        "requestURI": f"/api/{name.removeprefix('core/')}" if name.startswith("core/") else f"/apis/{name}",
        "user": {"username": (payload.get("authenticationInfo") or {}).get("principalEmail", "")},
        "userAgent": caller.get("callerSuppliedUserAgent", ""),
        "sourceIPs": [caller["callerIp"]] if "callerIp" in caller else [],
        "responseStatus": {"code": _HTTP_OF_GRPC.get(status.get("code", 0), 500)},
        "requestReceivedTimestamp": entry.get("timestamp"),
        "kubeheft.hasQuery": False,
    }
