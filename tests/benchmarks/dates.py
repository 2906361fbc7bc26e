"""Reading a CSV of 10⁶ × 10 with a column of dates, against pandas with the format given."""

import io

import numpy as np
import pandas as pd

from learnscope.engine.data.reading.options import ReadOptions
from learnscope.engine.data.reading.reader import read_table
from learnscope.engine.runtime.progress import run_to_end
from tests.benchmarks.measure import seconds, within
from tests.benchmarks.reading import DRAWN, ROWS

KINDS = {
    "ten years of days": ("%d/%m/%Y", "D"),
    "all-different ISO times": ("%Y-%m-%d %H:%M:%S", "s"),
    "all-different AM/PM times": ("%m/%d/%Y %I:%M:%S %p", "s"),
}


def written(spelling, unit):
    rng = np.random.default_rng(0)
    numbers = pd.DataFrame(rng.normal(size=(DRAWN, 9)).round(5))
    lines = numbers.to_csv(index=False, header=False).splitlines() * (ROWS // DRAWN)
    moments = pd.to_datetime(1_400_000_000 + 317 * rng.permutation(ROWS), unit="s").floor(unit)
    codes, distinct = pd.factorize(moments)
    rows = map(",".join, zip(distinct.strftime(spelling).to_numpy()[codes], lines, strict=True))
    return "\n".join(["day,a,b,c,d,e,f,g,h,i", *rows, ""]).encode()


def rows():
    for name, (spelling, unit) in KINDS.items():
        content = written(spelling, unit)

        def ours(content=content):
            return run_to_end(read_table(content, ".csv", ReadOptions())).table

        def peer(content=content, spelling=spelling):
            return pd.read_csv(io.BytesIO(content), parse_dates=["day"], date_format=spelling)

        expected = (peer()["day"] - pd.Timestamp(0)) / pd.Timedelta(days=1)
        np.testing.assert_array_equal(ours().variables[0].values, expected)
        work = f"Reading a CSV of 10⁶ × 10: {name}"
        yield within(work, seconds(ours, 3), "`pandas.read_csv`", seconds(peer, 3), 1.5)
