"""KH4xx: how clients are built and shared."""
