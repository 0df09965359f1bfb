#!/bin/sh
# Prints all Pods, fetched in pages. It needs the list verb.
# --sort-by and --chunk-size=0 both switch paging off, so leave them out and sort the output yourself.
# kubectl fails if the walk outlasts its continue token, and then prints nothing or only a part: check its status.
exec kubectl get pods --all-namespaces --chunk-size="${1:-500}" --output json
