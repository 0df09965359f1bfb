"""Measures real servers, and fits the cost model's constants to the measurements."""
