"""What Python's libraries have in common: keyword arguments, and classes that stand for resources."""
