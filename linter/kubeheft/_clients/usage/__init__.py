"""What the code around a request does with it, whichever library sends it."""
