"""Generates small programs, runs them on a fake clock, and holds kubeheft's rates to what they sent."""
