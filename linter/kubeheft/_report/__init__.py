"""Formats for what a run found. Each module turns results into text and decides nothing."""
