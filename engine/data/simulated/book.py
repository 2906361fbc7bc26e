"""The mixture sample of *The Elements of Statistical Learning*, which is not ours to bundle."""

import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.errors import InputError, cannot_open
from learnscope.engine.core.i18n import N_, _
from learnscope.engine.data.simulated.plane import Plane
from learnscope.engine.data.simulated.population import Grid, Population
from learnscope.engine.data.simulated.simulations import Mixture
from learnscope.engine.runtime.progress import Progress, Task

ADDRESS = (
    "https://raw.githubusercontent.com/cran/ElemStatLearn/"
    "253e54016d004ac67879b594311651be3debbed4/data/mixture.example.RData"
)
SHA256 = "eb4bc73d0d7668959a3db2f487d72f064ac2fe4f037908ac32853624cb821c8d"
_LARGEST_FILE = 50 * 2**20


@dataclass(frozen=True, eq=False)
class _Contents:
    x: Floats
    labels: Ints
    population: Population
    lattice: Grid


class BookSample(Plane):
    """The 200 points of the book's figures, with their population and test lattice."""

    id = "book"
    title = N_("The book’s sample")
    is_books_sample = True

    contents: _Contents

    def population(self, seed: int) -> Population:
        return self.contents.population

    def draw(self, seed: int) -> tuple[Floats, Ints]:
        return self.contents.x, self.contents.labels

    def lattice(self, points: Floats) -> Grid:
        return self.contents.lattice

    def parts(self) -> dict[str, Floats]:
        """The arrays of the R file, which `book_from` reads."""
        held = self.contents
        return {
            "x": held.x,
            "y": held.labels.astype(float),
            "means": held.population.centres,
            "px1": held.lattice.x,
            "px2": held.lattice.y,
        }


def read_book(path: Path) -> BookSample:
    """Read an R file that holds the list `mixture.example` or `ESL.mixture`."""
    import rdata

    try:
        if path.stat().st_size > _LARGEST_FILE:
            raise ValueError
        with warnings.catch_warnings(action="ignore"):  # about the R class "matrix"
            objects = rdata.read_rda(path)
        return next(book_from(each) for each in objects.values() if "means" in each)
    except OSError as error:
        raise cannot_open(path.name, error) from None
    except Exception:  # rdata raises whatever a damaged file leads it to
        reason = _("It is not an R file with the book’s mixture (x, y, means, px1 and px2).")
        raise cannot_open(path.name, reason) from None


def book_from(parts: Any) -> BookSample:
    """Raises ValueError or KeyError if these are not the parts of a mixture sample."""
    x, y, means, columns, rows = arrays = [
        np.asarray(parts[name], dtype=float) for name in ("x", "y", "means", "px1", "px2")
    ]
    finite = all(np.isfinite(array).all() for array in arrays)
    if not finite or set(y) != {0, 1} or not 0 < len(columns) * len(rows) <= 1e6:
        raise ValueError
    lattice = Grid(columns[0], columns[-1], rows[0], rows[-1], len(columns), len(rows))
    population = Population(means.reshape(2, 10, 2), Mixture.usual_sd)
    return BookSample(contents=_Contents(x.reshape(len(y), 2), y.astype(int), population, lattice))


def download_book() -> Task[BookSample]:
    """Fetch the sample once, check its hash, and keep it in the user's cache folder."""
    import pooch

    yield Progress(0, 1)
    pooch.get_logger().setLevel("ERROR")
    try:
        saved = pooch.retrieve(
            ADDRESS,
            f"sha256:{SHA256}",
            fname="mixture.example.RData",
            path=pooch.os_cache("learnscope"),
            downloader=pooch.HTTPDownloader(timeout=10),
        )
    except (OSError, ValueError) as error:
        reason = (
            _("what arrived is not the expected file")
            if isinstance(error, ValueError)
            else error.strerror or _("the server could not be reached, or refused")
        )
        message = _(
            "The download failed: {reason}. Save {address} with a browser, "
            "then open it with File ▸ Open, or give its path to --data."
        )
        raise InputError(message.format(reason=reason, address=ADDRESS)) from None
    return read_book(Path(saved))
