"""KH2xx: reads that are sent again and again."""
