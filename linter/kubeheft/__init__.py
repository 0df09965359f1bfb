"""Find and price the Kubernetes client calls that can run a control plane out of memory.

Modules whose names start with an underscore are private.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
