"""One module per client library recognises its calls and emits facts. Knows nothing of rules or server versions."""
