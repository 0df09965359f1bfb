"""`python -m kubeheft`."""

import sys

from kubeheft._cli import main

if __name__ == "__main__":
    sys.exit(main())
