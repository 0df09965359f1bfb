"""Airflow's hooks, given a kubeconfig in place of a connection."""

import asyncio
import os

from airflow.providers.cncf.kubernetes.hooks.kubernetes import AsyncKubernetesHook, KubernetesHook

hook = KubernetesHook(conn_id=None, config_file=os.environ["KUBECONFIG"])
hook.list_jobs_all_namespaces()
hook.list_jobs_from_namespace("ns-01")
hook.get_namespaced_pod_list("app=app-001", "ns-01", resource_version="0")
hook.get_pod("obj-000001", "ns-01")


async def read_events() -> None:
    hook = AsyncKubernetesHook(conn_id=None, config_file=os.environ["KUBECONFIG"])
    await hook.get_pod_events("obj-000001", "ns-01")


asyncio.run(read_events())
