#!/bin/sh
# Set up whatever is missing and run the tests. Arguments go to pytest.
set -eu
cd "$(dirname "$0")/.."
# The tests check exported figures with these two programs.
sh scripts/setup.sh "[dev]" librsvg2-bin poppler-utils
exec .venv/bin/python -m pytest -n auto --maxprocesses 4 --dist worksteal "$@"
