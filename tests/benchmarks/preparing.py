"""Derived columns and filters at 10⁶ × 10 against the same line in pandas. Each pair must agree."""

import numpy as np
import pandas as pd

from learnscope.engine.data.table_source import TableSource
from learnscope.engine.data.tables.table import DataTable, Variable
from learnscope.engine.runtime import cache
from tests.benchmarks.measure import seconds, under, within

ROWS = 1_000_000
LEVELS = ("east", "north", "south")
DERIVED = {
    "a * b": lambda f: f.a * f.b,
    "log(abs(a)) + b^2": lambda f: np.log(f.a.abs()) + f.b**2,
    "a > 0.5": lambda f: (f.a > 0.5).astype("category"),
    "a > median(a)": lambda f: (f.a > f.a.median()).astype("category"),
    "(a - mean(a)) / sd(a)": lambda f: (f.a - f.a.mean()) / f.a.std(),
    "ifelse(a > 0, b, c)": lambda f: f.b.where(f.a > 0, f.c),
    "round(a, 2)": lambda f: f.a.round(2),
    "cut(a, 4)": lambda f: pd.cut(f.a, 4),
    "month(day)": lambda f: f.day.dt.month,
}
FILTERS = {
    "a > 0": lambda f: f[f.a > 0],
    'a > 0 and region == "north"': lambda f: f[(f.a > 0) & (f.region == "north")],
    'day < "2024-03-01"': lambda f: f[f.day < "2024-03-01"],
}


def tables():
    rng = np.random.default_rng(0)
    numbers = {name: rng.normal(size=ROWS) for name in "abcdefgh"}
    codes, days = rng.integers(3, size=ROWS), rng.integers(19_000, 20_000, size=ROWS)
    frame = pd.DataFrame(
        {"region": pd.Categorical.from_codes(codes, LEVELS), "day": pd.to_datetime(days, unit="D")}
        | numbers
    )
    variables = (
        Variable("region", codes.astype(float), LEVELS),
        Variable("day", days.astype(float), is_date=True),
        *(Variable(name, values) for name, values in numbers.items()),
    )
    return frame, TableSource(id="large", title="large", table=DataTable(variables))


def afresh(data, changes):
    cache.clear()
    return data.changed(changes)


def rows():
    frame, data = tables()
    for text, line in DERIVED.items():

        def ours(text=text):
            return afresh(data, {"derived": f"z = {text}"}).typed.by_name["z"].values

        def peer(line=line):
            return frame.assign(z=line(frame)).z

        expected = peer().cat.codes if peer().dtype == "category" else peer()
        np.testing.assert_allclose(ours(), expected, atol=1e-9)
        yield within(f"Deriving `{text}` at 10⁶ × 10", seconds(ours), "pandas", seconds(peer), 2)
    for text, line in FILTERS.items():

        def kept(text=text):
            return np.flatnonzero(afresh(data, {"where": text}).usable_rows)

        np.testing.assert_array_equal(kept(), line(frame).index)
        peer_time = seconds(lambda line=line: line(frame))
        yield within(f"Filtering `{text}` at 10⁶ × 10", seconds(kept), "pandas", peer_time, 2)
    prepared = data.changed({"derived": "z = a > median(a)", "where": "b > 0"})
    again = seconds(lambda: prepared.changed({"missing": "drop"}).typed)
    yield under("Another setting of a prepared table of 10⁶ × 10", again * 1e3, 5, "ms")
