"""The data that needs no file."""

import csv
import tomllib
from functools import cache
from typing import Any

from learnscope import resources
from learnscope.engine.data.simulated.curve import NoisyCurve
from learnscope.engine.data.simulated.plane import BlankCanvas
from learnscope.engine.data.simulated.simulations import Blobs, Circles, Mixture, Moons, Noise, Xor
from learnscope.engine.data.source import Source

_FOLDER = resources.FOLDER / "datasets"
_SIMULATED: dict[str, Source] = {
    each.id: each
    for each in (
        Mixture(),
        Moons(),
        Circles(),
        Xor(),
        Blobs(),
        Noise(),
        BlankCanvas(),
        NoisyCurve(),
    )
}


@cache
def _tables() -> dict[str, Any]:
    return tomllib.loads((_FOLDER / "catalogue.toml").read_text(encoding="utf-8"))


@cache
def titles() -> dict[str, str]:
    """The title of every built-in data set, by name."""
    tables = {name: entry["title"] for name, entry in _tables().items()}
    return {name: each.title for name, each in _SIMULATED.items()} | tables


@cache
def built_in(name: str) -> Source:
    """The simulation or bundled table of this name, with its default settings."""
    if name in _SIMULATED:
        return _SIMULATED[name]

    from learnscope.engine.data.reading.reader import typed_variable
    from learnscope.engine.data.table_source import TableSource
    from learnscope.engine.data.tables.table import DataTable

    # These files are small and clean. The full reader would stall the window to import pandas.
    with (_FOLDER / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        columns = zip(*csv.reader(file), strict=True)
        table = DataTable(tuple(typed_variable(cells[0], cells[1:]) for cells in columns))
    entry = _tables()[name]
    source = TableSource(id=name, title=entry["title"], credit=entry["credit"], table=table)
    return source.changed(entry.get("settings", {}))
