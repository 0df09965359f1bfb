"""`python -m kubeheft`."""

import os
import sys

if __name__ == "__main__":
    # `-m` puts the working directory first, where the code that is checked could stand in for a library.
    sys.path[:] = [each for each in sys.path if each != os.getcwd()]
    from kubeheft._cli import run_and_exit

    run_and_exit()
