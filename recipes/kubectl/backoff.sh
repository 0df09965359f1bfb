#!/bin/sh
# Retries a failed list for as long as it fails, after pauses that double up to 32 s. It needs the list verb.
# A program that starts kubectl itself needs the same pause on every path that tries again.
namespace=$1 pause=1
until pods=$(kubectl get pods --namespace "$namespace" --output json); do
  sleep "$pause"
  pause=$((pause < 32 ? 2 * pause : 32))
done
printf '%s\n' "$pods"
