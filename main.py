"""Start Learnscope."""

import sys
from pathlib import Path


def main() -> int:
    sys.path.insert(0, str(Path(__file__).parent))
    from gui.cli import program

    return program()


if __name__ == "__main__":
    sys.exit(main())
