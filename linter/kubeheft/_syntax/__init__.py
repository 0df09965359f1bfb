"""Lowers Go and Python to one small tree. Knows nothing of Kubernetes."""
