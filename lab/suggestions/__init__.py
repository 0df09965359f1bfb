"""Runs each file under recipes/, and the naive code that it replaces, against a real server."""
