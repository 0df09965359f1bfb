"""Recognises the calls of Python client libraries."""
