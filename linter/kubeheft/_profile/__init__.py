"""Measures a live cluster, gently, and words the result as a cluster profile."""
