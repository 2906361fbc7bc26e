#!/bin/sh
# Install what is missing: Debian's libraries, then .venv with Learnscope in it.
# Usage: setup.sh EXTRAS [DEBIAN_PACKAGE...], where EXTRAS is "" or, say, "[dev]".
set -eu
cd "$(dirname "$0")/.."
extras=$1
shift

python=$(command -v python3.11 || command -v python3) || {
    echo "Learnscope needs Python 3.11 or later." >&2
    exit 1
}

if command -v apt-get >/dev/null; then
    wanted="$(cat resources/debian-packages.txt) $*"
    "$python" -c "import ensurepip" 2>/dev/null || wanted="$wanted python3-venv"
    missing=
    for package in $wanted; do
        # Newer releases add "t64" to some names.
        dpkg-query -W -f '${Status}' "$package" "${package}t64" 2>/dev/null |
            grep -q "ok installed" || missing="$missing $package"
    done
    if [ -n "$missing" ]; then
        echo "Installing system packages:$missing"
        install="apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends$missing"
        if [ "$(id -u)" = 0 ]; then
            sh -c "$install"
        elif command -v sudo >/dev/null; then
            sudo sh -c "$install"
        else
            su -c "$install"
        fi
    fi
fi

stamp=".venv/installed$extras"
if ! cmp -s pyproject.toml "$stamp"; then
    echo "Installing Python packages into .venv, which takes a minute or two."
    [ -x .venv/bin/pip ] || "$python" -m venv .venv
    .venv/bin/python -m pip install --quiet --editable ".$extras"
    .venv/bin/python -m compileall -q api engine gui resources
    cp pyproject.toml "$stamp"
fi

# mypy and editors cannot follow the mapping in pyproject.toml, so links give them the installed names.
mkdir -p .venv/links/learnscope
for part in api/*.py api/py.typed engine gui resources; do
    [ -L ".venv/links/learnscope/${part#api/}" ] || ln -s "../../../$part" .venv/links/learnscope/
done
for packages in .venv/lib/python*/site-packages; do
    echo "../../../links" >"$packages/learnscope-links.pth"
done
