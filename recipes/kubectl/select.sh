#!/bin/sh
# Prints the Pods of one app on one node, and lets the server leave out the rest. It needs the list verb.
namespace=$1 node=$2 app=$3
exec kubectl get pods --namespace "$namespace" --field-selector "spec.nodeName=$node" --selector "app=$app" --output json
