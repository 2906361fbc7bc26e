#!/bin/sh
# Set up whatever is missing and start Learnscope. Arguments are passed on.
set -eu
root="$(dirname "$0")/.."
sh "$root/scripts/setup.sh" "" >&2
exec "$root/.venv/bin/python" "$root/main.py" "$@"
