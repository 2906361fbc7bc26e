"""The data that needs no file."""

import csv
import tomllib
from functools import cache
from typing import Any

import resources
from engine.data.curve import Curve
from engine.data.plane import Blank
from engine.data.simulations import Blobs, Circles, Mixture, Moons, Noise, Xor
from engine.data.source import Source

_FOLDER = resources.FOLDER / "datasets"
_SIMULATED: dict[str, Source] = {
    each.id: each
    for each in (Mixture(), Moons(), Circles(), Xor(), Blobs(), Noise(), Blank(), Curve())
}


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads((_FOLDER / "catalogue.toml").read_text(encoding="utf-8"))


@cache
def titles() -> dict[str, str]:
    tables = {name: entry["title"] for name, entry in _tables().items()}
    return {name: each.title for name, each in _SIMULATED.items()} | tables


@cache
def built_in(name: str) -> Source:
    if name in _SIMULATED:
        return _SIMULATED[name]

    from engine.data.reading import typed_variable
    from engine.data.table import DataTable
    from engine.data.tabular import TableData

    # These files are small and clean. The full reader would stall the window to import pandas.
    with (_FOLDER / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        columns = zip(*csv.reader(file), strict=True)
        table = DataTable(tuple(typed_variable(cells[0], cells[1:]) for cells in columns))
    entry = _tables()[name]
    source = TableData(id=name, title=entry["title"], credit=entry["credit"], table=table)
    return source.changed(entry.get("settings", {}))
