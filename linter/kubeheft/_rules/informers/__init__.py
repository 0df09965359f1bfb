"""KH3xx: informers and other list-and-watch caches."""
