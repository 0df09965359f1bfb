"""Reads kube-apiserver's logs, in memory that does not grow with their length, and sorts their requests into groups."""
