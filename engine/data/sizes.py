"""How large some data is, found without drawing or encoding it."""

from engine.data.curve import Curve
from engine.data.simulations import Simulation
from engine.data.source import Source
from engine.data.tabular import TableData


def shape_of(data: Source) -> tuple[int, int]:
    """About how many rows and encoded columns it has. Points placed by hand do not count."""
    if isinstance(data, TableData):
        rows = len(data.table) + (len(data.test.table) if data.test else 0)
        return rows, sum(len(each.levels or [0]) for each in data.typed.variables)
    if isinstance(data, Simulation):
        return data.size * data.classes, 2
    return (data.size, 1) if isinstance(data, Curve) else (0, 0)
