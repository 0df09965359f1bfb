"""Objects as a busy cluster holds them. Each function gives the body of one, without its name."""

import base64
import hashlib
import json
import random
from typing import Any

Body = dict[str, Any]
TIME = "2026-01-01T00:00:00Z"
NODE = "node-000"
_SELECTOR = {"matchLabels": {"app": "app-000"}}


def pod(variables: int = 24) -> Body:
    containers = [
        {
            "name": name,
            "ready": True,
            "started": True,
            "restartCount": 0,
            "image": _image(name),
            "imageID": f"{_image(name)}@sha256:{_digest(name)}",
            "containerID": f"containerd://{_digest(name)}",
            "state": {"running": {"startedAt": TIME}},
        }
        for name in ("app", "proxy")
    ]
    conditions = _conditions("Initialized", "Ready", "ContainersReady", "PodScheduled")
    status = {"phase": "Running", "podIP": "10.1.2.3", "conditions": conditions, "containerStatuses": containers}
    return {"spec": _pod_spec(variables) | {"nodeName": NODE}, "status": status}


def deployment() -> Body:
    spec = {"replicas": 3, "selector": _SELECTOR, "template": _pod_template(10)}
    return {"spec": spec, "status": {"replicas": 3, "conditions": _conditions("Available", "Progressing")}}


def replica_set() -> Body:
    return {"spec": {"replicas": 0, "selector": _SELECTOR, "template": _pod_template(0)}}


def ingress() -> Body:
    backend = {"service": {"name": "web", "port": {"number": 80}}}
    paths = [{"path": f"/section-{n}", "pathType": "Prefix", "backend": backend} for n in range(4)]
    hosts = [f"host-{n}.apps.example.com" for n in range(3)]
    rules = [{"host": host, "http": {"paths": paths}} for host in hosts]
    return {"spec": {"ingressClassName": "edge", "rules": rules, "tls": [{"hosts": hosts, "secretName": "tls"}]}}


def volume_claim() -> Body:
    modes, amount = ["ReadWriteOnce"], {"storage": "100Gi"}
    spec = {"accessModes": modes, "resources": {"requests": amount}, "volumeName": f"pvc-{_digest('')[:36]}"}
    return {"spec": spec, "status": {"phase": "Bound", "accessModes": modes, "capacity": amount}}


def job() -> Body:
    template = _pod_template(3)
    template["spec"]["restartPolicy"] = "Never"
    return {"spec": {"template": template}}


def node() -> Body:
    amounts = {"cpu": "64", "memory": "256Gi", "pods": "110", "ephemeral-storage": "500Gi"}
    images = [
        {"names": [f"{_image(f'tool{n}')}@sha256:{_digest(str(n))}", _image(f"tool{n}")], "sizeBytes": 10**8 + n}
        for n in range(40)
    ]
    status = {
        "capacity": amounts,
        "allocatable": amounts,
        "conditions": _conditions("Ready", "MemoryPressure", "DiskPressure", "PIDPressure"),
        "addresses": [{"type": "InternalIP", "address": "10.1.0.1"}, {"type": "Hostname", "address": NODE}],
        "images": images,
    }
    return {"spec": {"podCIDR": "10.1.2.0/24", "providerID": f"lab://{_digest(NODE)}"}, "status": status}


def service() -> Body:
    ports = [{"name": f"port-{n}", "port": 8000 + n} for n in range(3)]
    return {"spec": {"clusterIP": "None", "selector": {"app": "app-000"}, "ports": ports}}


def endpoints() -> Body:
    addresses = [{"ip": f"10.1.2.{n + 1}", "nodeName": NODE, "targetRef": _reference(n)} for n in range(30)]
    return {"subsets": [{"addresses": addresses, "ports": [{"name": "http", "port": 8080}]}]}


def endpoint_slice() -> Body:
    ready = {"ready": True, "serving": True, "terminating": False}
    members = [
        {"addresses": [f"10.1.2.{n + 1}"], "conditions": ready, "nodeName": NODE, "targetRef": _reference(n)}
        for n in range(10)
    ]
    return {"addressType": "IPv4", "endpoints": members, "ports": [{"name": "http", "port": 8080}]}


def lease() -> Body:
    return {"spec": {"holderIdentity": NODE, "leaseDurationSeconds": 40, "renewTime": "2026-01-01T00:00:00.000000Z"}}


def cluster_role() -> Body:
    resources = [f"customthingsofkind{n}" for n in range(6)]
    rules = [
        {"apiGroups": [f"team-{n}.example.com"], "resources": resources, "verbs": ["get", "list"]} for n in range(20)
    ]
    return {"rules": rules}


def cron_job() -> Body:
    return {"spec": {"schedule": "*/5 * * * *", "jobTemplate": job()}, "status": {"lastScheduleTime": TIME}}


def event() -> Body:
    return {
        "involvedObject": _reference(0),
        "reason": "Pulled",
        "message": f"Container image {_image('app')} already present on machine",
        "source": {"component": "kubelet", "host": NODE},
        "type": "Normal",
        "firstTimestamp": TIME,
        "lastTimestamp": TIME,
    }


def secret(size: int, keys: int = 1) -> Body:
    values = (random.Random(key).randbytes(size // keys) for key in range(keys))
    return {"data": {f"key-{key}": base64.b64encode(value).decode() for key, value in enumerate(values)}}


def config_map(size: int, keys: int = 1) -> Body:
    text = "".join(f"setting_{n} = {_digest(str(n))[:20]}\n" for n in range(size // keys // 30 + 1))[: size // keys]
    return {"data": {f"file-{key}.conf": text for key in range(keys)}}


def controller_revision() -> Body:
    return {"revision": 1, "data": {"spec": {"template": _pod_template(20)}}}


def stateful_set() -> Body:
    claim = {"metadata": {"name": "data"}, "spec": volume_claim()["spec"]}
    spec = {"serviceName": "db", "selector": _SELECTOR, "template": _pod_template(16), "volumeClaimTemplates": [claim]}
    return {"spec": spec, "status": {"replicas": 1, "readyReplicas": 1, "currentRevision": _digest("")[:16]}}


def daemon_set() -> Body:
    template = _pod_template(5)
    setup = _container("setup", 2) | {"readinessProbe": None}
    template["spec"] |= {"initContainers": [setup], "tolerations": [{"operator": "Exists"}]}
    return applied({"spec": {"selector": _SELECTOR, "template": template}})


def volume() -> Body:
    source = {"driver": "disk.example.com", "volumeHandle": _digest("")[:21], "volumeAttributes": _settings(3)}
    zone = {"key": "topology.kubernetes.io/zone", "operator": "In", "values": ["zone-a"]}
    spec = {
        "capacity": {"storage": "100Gi"},
        "accessModes": ["ReadWriteOnce"],
        "claimRef": _reference(0),
        "csi": source,
        "nodeAffinity": {"required": {"nodeSelectorTerms": [{"matchExpressions": [zone]}]}},
    }
    return {"spec": spec, "status": {"phase": "Bound"}}


def network_policy() -> Body:
    peers = [{"podSelector": _SELECTOR, "namespaceSelector": {"matchLabels": {"team": f"team-{n}"}}} for n in range(4)]
    ports = [{"port": 8000 + n} for n in range(3)]
    egress = [{"to": [{"ipBlock": {"cidr": "10.0.0.0/8"}}], "ports": ports}]
    return {"spec": {"podSelector": _SELECTOR, "ingress": [{"from": peers, "ports": ports}], "egress": egress}}


def autoscaler() -> Body:
    target = {"type": "Utilization", "averageUtilization": 70}
    metrics = [{"type": "Resource", "resource": {"name": name, "target": target}} for name in ("cpu", "memory")]
    scaled = {"apiVersion": "apps/v1", "kind": "Deployment", "name": "web"}
    status = {"desiredReplicas": 3, "conditions": _conditions("AbleToScale", "ScalingActive", "ScalingLimited")}
    return {"spec": {"scaleTargetRef": scaled, "maxReplicas": 20, "metrics": metrics}, "status": status}


def role_binding() -> Body:
    subjects = [{"kind": "ServiceAccount", "name": f"worker-{n}", "namespace": "ns-00"} for n in range(3)]
    return {"roleRef": {"kind": "ClusterRole", "name": "view"}, "subjects": subjects}


def service_account() -> Body:
    annotations = {"example.com/role": f"roles/{_digest('')[:40]}"}
    return {"metadata": {"annotations": annotations}, "imagePullSecrets": [{"name": "registry"}]}


def disruption_budget() -> Body:
    counts = {"currentHealthy": 3, "desiredHealthy": 2, "disruptionsAllowed": 1, "expectedPods": 3}
    status = counts | {"conditions": _conditions("DisruptionAllowed")}
    return {"spec": {"maxUnavailable": 1, "selector": _SELECTOR}, "status": status}


def csi_node() -> Body:
    driver = {"nodeID": _digest(NODE)[:19], "topologyKeys": ["example.com/zone"], "allocatable": {"count": 25}}
    return {"spec": {"drivers": [{"name": f"disk-{n}.example.com", **driver} for n in range(3)]}}


def resource_quota() -> Body:
    hard = {f"{bound}.{name}": "100" for bound in ("requests", "limits") for name in ("cpu", "memory")}
    hard |= {f"count/{name}": "500" for name in ("pods", "secrets", "configmaps", "services", "jobs.batch")}
    return {"spec": {"hard": hard}, "status": {"hard": hard, "used": hard}}


def applied(body: Body) -> Body:
    """As `kubectl apply` leaves it, with a copy of itself in an annotation."""
    return {"metadata": {"annotations": {"kubectl.kubernetes.io/last-applied-configuration": json.dumps(body)}}, **body}


def custom_flat() -> Body:
    return {"spec": _settings(6)}


def custom_certificate() -> Body:
    names = [f"host-{n}.apps.example.com" for n in range(8)]
    spec = {"secretName": "tls", "dnsNames": names, "issuerRef": {"name": "ca", "kind": "ClusterIssuer"}}
    return {"spec": spec, "status": {"conditions": _conditions("Ready", "Issuing"), "notAfter": TIME, "revision": 1}}


def custom_workflow() -> Body:
    steps = {
        f"step-{n}": {
            "id": _digest(str(n))[:24],
            "phase": "Succeeded",
            "startedAt": TIME,
            "finishedAt": TIME,
            "inputs": {"parameters": [{"name": "shard", "value": json.dumps({"index": n, "of": 80})}]},
            "children": [f"step-{n + 1}"],
        }
        for n in range(80)
    }
    return {"spec": {"templates": [_container("main", 10)]}, "status": {"nodes": steps}}


def custom_keyed() -> Body:
    """Maps of maps, each key of which also appears in managedFields."""
    limits = {"cpu": {"min": 1, "max": 8}, "memory": {"min": "1Gi", "max": "32Gi"}}
    return {"spec": {f"tenant-{n}": {"owner": f"team-{n}@example.com", "limits": limits} for n in range(30)}}


def custom_route() -> Body:
    backends = [{"name": f"web-{n}", "kind": "Service", "port": 8080, "weight": 50} for n in range(2)]
    rules = [
        {"matches": [{"path": {"type": "PathPrefix", "value": f"/section-{n}"}}], "backendRefs": backends}
        for n in range(8)
    ]
    parent = {"name": "edge", "namespace": "gateways"}
    status = {"parents": [{"parentRef": parent, "conditions": _conditions("Accepted", "ResolvedRefs")}]}
    return {"spec": {"parentRefs": [parent], "hostnames": ["shop.example.com"], "rules": rules}, "status": status}


def custom_scripts() -> Body:
    return {"spec": {"steps": [{"name": name, "run": text} for name, text in config_map(12_000, 6)["data"].items()]}}


def custom_allow_list() -> Body:
    return {"spec": {"networks": [f"10.{n}.0.0/16" for n in range(200)], "ports": list(range(8000, 8100))}}


def custom_address_pool() -> Body:
    pool = {f"10.1.2.{n}": {"resource": f"eni-{_digest(str(n // 15))[:17]}"} for n in range(60)}
    used = {address: entry | {"owner": "shop/web-5d8f7c9b6-abcde"} for address, entry in list(pool.items())[:25]}
    return {"spec": {"ipam": {"pool": pool}, "instance": _digest(NODE)[:19]}, "status": {"ipam": {"used": used}}}


def custom_alerts() -> Body:
    def alert(n: int) -> Body:
        query = f'sum by (job) (rate(http_requests_total{{code=~"5..", route="/section-{n}"}}[5m])) > 0.05'
        annotations = {"summary": f"Section {n} fails for more than one request in twenty.", "runbook": _image("doc")}
        return {"alert": f"Errors{n}", "expr": query, "labels": {"severity": "page"}, "annotations": annotations}

    return applied({"spec": {"groups": [{"name": "errors", "rules": [alert(n) for n in range(15)]}]}})


def custom_dashboard() -> Body:
    return {"spec": {"folder": "shop", "source": config_map(30_000)["data"]["file-0.conf"]}}


def custom_report() -> Body:
    results = [
        {"policy": f"policy-{n}", "result": "pass", "scored": True, "timestamp": {"seconds": 10**9 + n, "nanos": 0}}
        | {"message": f"The rule of policy {n} passed.", "resources": [_reference(n)], "properties": _settings(10)}
        for n in range(12)
    ]
    return {"results": results, "summary": {"pass": 12, "fail": 0, "warn": 0}}


def _settings(count: int) -> Body:
    return {f"setting{n}": _digest(str(n))[:16] for n in range(count)}


def _pod_template(variables: int) -> Body:
    return {"metadata": {"labels": {"app": "app-000"}}, "spec": _pod_spec(variables)}


def _pod_spec(variables: int) -> Body:
    return {
        "containers": [_container("app", variables), _container("proxy", variables // 3)],
        "volumes": [{"name": f"volume-{n}", "configMap": {"name": f"settings-{n}"}} for n in range(3)],
    }


def _container(name: str, variables: int) -> Body:
    amounts = {"cpu": "500m", "memory": "512Mi"}
    return {
        "name": name,
        "image": _image(name),
        "args": [f"--option-{n}=value-{n}" for n in range(4)],
        "env": [{"name": f"SETTING_NUMBER_{n}", "value": _digest(str(n))[:40]} for n in range(variables)],
        "ports": [{"name": name, "containerPort": 8000 + len(name)}],
        "resources": {"requests": amounts, "limits": amounts},
        "volumeMounts": [{"name": f"volume-{n}", "mountPath": f"/etc/{name}/{n}"} for n in range(3)],
        "readinessProbe": {"httpGet": {"path": "/ready", "port": 8080}},
    }


def _conditions(*types: str) -> list[Body]:
    return [{"type": each, "status": "True", "lastTransitionTime": TIME, "reason": f"Is{each}"} for each in types]


def _reference(n: int) -> Body:
    return {"kind": "Pod", "namespace": "ns-00", "name": f"app-5d8f7c9b6-{n:05}", "uid": _digest(str(n))[:36]}


def _image(name: str) -> str:
    return f"registry.example.com/team/{name}:v1.2.3"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
