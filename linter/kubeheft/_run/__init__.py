"""The library entry points, `check.check` and `inventory.take_inventory`, which the CLI and flake8 share.

Settings, selection, suppression, the baseline and sorting are applied here and nowhere else.
"""
