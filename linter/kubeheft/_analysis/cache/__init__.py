"""What one run keeps for the next. Nothing that happens to it may change a result."""
