"""kubectl in a subprocess."""

import subprocess

subprocess.run(["kubectl", "get", "po", "-A", "-o", "json"], check=True)
subprocess.run(["kubectl", "get", "secrets", "-A", "--sort-by=.metadata.name"], check=True)
subprocess.run(["kubectl", "-n", "ns-01", "get", "cm,deploy", "--chunk-size=0", "-lteam=platform"], check=True)
subprocess.run("kubectl get pods -A --field-selector spec.nodeName=node-001 --chunk-size 5", shell=True, check=True)
subprocess.run("kubectl get deployments.apps/obj-000001 --namespace ns-01", shell=True, check=True)
subprocess.run("kubectl get pods -n ns-02 -w --sort-by=.metadata.name --request-timeout=1s", shell=True, check=False)
