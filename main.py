"""Start Learnscope from a clone that has been set up."""

import sys

from learnscope.gui.cli.main import program

if __name__ == "__main__":
    sys.exit(program())
