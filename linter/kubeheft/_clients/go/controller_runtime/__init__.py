"""controller-runtime's clients, managers and caches."""
