"""Recognises the calls of Go client libraries."""
