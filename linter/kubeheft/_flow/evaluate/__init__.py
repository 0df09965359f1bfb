"""What an expression may hold, and where a value goes."""
