"""Reads templates with their default values. What those do not decide stays unknown."""
