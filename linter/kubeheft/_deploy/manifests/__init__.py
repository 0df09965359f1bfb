"""Kubernetes objects, from YAML, JSON and kustomizations."""
