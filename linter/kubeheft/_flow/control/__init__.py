"""When code runs: under which conditions, after which writes, and inside which loops and callers."""
