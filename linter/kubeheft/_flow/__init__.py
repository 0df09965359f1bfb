"""Answers what an expression may hold, where a value goes and how often code runs. Knows nothing of Kubernetes."""
