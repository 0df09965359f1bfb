"""Says which programs reach each fact, and what the fact comes to as each is shipped. Knows nothing of prices."""
