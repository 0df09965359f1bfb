"""KH5xx: how programs are deployed."""
