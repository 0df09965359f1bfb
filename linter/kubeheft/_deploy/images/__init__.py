"""Dockerfiles, build commands and start scripts."""
