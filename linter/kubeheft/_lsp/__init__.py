"""The language server: an adapter over `_run`, on pygls."""
