"""Leave-one-out for a GLM: each refit is solved in full, starting from the fit to all rows.

In columns Z that are orthonormal for that fit, the curvature without row i is I − wᵢzᵢzᵢᵀ. It
hardly changes on the way to the refit, so it serves for every step, and a step needs only the
score of the other rows. The steps end where that score is 0, so this is no approximation.
"""

from dataclasses import dataclass

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.models.linear.families import Family
from learnscope.engine.models.linear.results import GlmResults
from learnscope.engine.runtime.progress import Progress, Task, blocks

_MOST_STEPS = 40
_SETTLED = 1e-9  # the error that may be left in the η of the row left out
_SLOWEST = 0.7  # steps that shrink by less may be heading for separation
_MOST_LEVERAGE = 0.99
_WORK_AT_ONCE, _MOST_AT_ONCE, _CELLS_IN_CACHE = 50_000_000, 256, 30_000


@dataclass(frozen=True, eq=False)
class Omissions:
    """`basis` is Z, shaped (rank, rows), and the other arrays are (rows,).

    The rows that are `separated` have no part in the fit, and are 0 in Z.
    """

    family: Family
    basis: Floats
    y: Floats
    eta: Floats
    weights: Floats
    separated: Bools
    score: Floats
    """(rank,): what the fit left of Z(y − μ) when it stopped."""

    @classmethod
    def of(cls, fit: GlmResults) -> "Omissions":
        """For a fit that converged, to rows of weight 1."""
        separated = fit.separated_rows
        basis, eta = fit.root.T @ fit.columns * ~separated, np.where(separated, 0, fit.eta)
        family, score = fit.predictor.family, basis @ fit.residuals
        return cls(family, basis, fit.y, eta, fit.working_weights, separated, score)

    @property
    def at_once(self) -> int:
        """How many rows to leave out together, for a step to take some milliseconds."""
        rank, rows = self.basis.shape
        return min(max(_WORK_AT_ONCE // (rows * (rank + 50)), 8), _MOST_AT_ONCE)

    def means(self, block: slice) -> Task[Floats]:
        """Each of these rows' mean by the fit to all the others. NaN where it needs a refit."""
        z, weights = self.basis[:, block].T, self.weights[block]
        y, eta, squares = self.y[block], self.eta[block], np.vecdot(z, z)
        leverages, means = weights * squares, np.full(len(z), np.nan)
        active = np.flatnonzero((leverages < _MOST_LEVERAGE) & ~self.separated[block])
        shifts, scores = np.zeros(z.shape), self.score
        lengths, own = np.full(len(z), np.inf), eta.copy()
        for number in range(_MOST_STEPS):
            yield Progress(number, _MOST_STEPS)
            at = z[active]
            with np.errstate(over="ignore", invalid="ignore"):  # after a step that went too far
                if number:
                    scores = self._scores(shifts[active])
                steps = scores - (y[active] - self.family.mean(own[active]))[:, None] * at
                gains = weights[active] * np.vecdot(at, steps) / (1 - leverages[active])
                steps += gains[:, None] * at  # Sherman and Morrison's inverse
                shifts[active] += steps
                own[active] = eta[active] + np.vecdot(at, shifts[active])
                length = np.linalg.norm(steps, axis=1)
                rate, lengths[active] = length / lengths[active], length
                # The steps to come, as a share of this one. Early rates understate later ones.
                to_come = np.minimum(10 * rate, 3) if number else 3
                is_settled = to_come * length * np.sqrt(squares[active]) < _SETTLED
            means[active[is_settled]] = self.family.mean(own[active[is_settled]])
            if not len(active := active[~is_settled & (rate < _SLOWEST)]):
                break
        return means

    def _scores(self, shifts: Floats) -> Floats:
        """Z(y − μ) over all rows, as (refits, rank), with the coefficients shifted by these."""
        scores = np.zeros(shifts.shape)
        for part in blocks(len(self.y), max(_CELLS_IN_CACHE // len(shifts), 256)):
            eta = shifts @ self.basis[:, part]
            eta += self.eta[part]
            scores += (self.y[part] - self.family.mean(eta)) @ self.basis[:, part].T
        return scores
