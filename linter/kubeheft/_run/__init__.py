"""The runs that the CLI, flake8 and the language server share: a check, and the inventory of requests.

Suppression comments, the baseline and sorting are applied here and nowhere else.
"""
