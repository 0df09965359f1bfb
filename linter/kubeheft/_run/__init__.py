"""The entry points that the CLI and flake8 share: `check`, `inventory`, `diff` and `audit`.

Settings, selection, suppression, the baseline and sorting are applied here and nowhere else.
"""
