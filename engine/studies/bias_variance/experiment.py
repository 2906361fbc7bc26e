"""The experiment: draw training sets, fit each along the model's path, and measure the fits."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.data.simulated.formula import formula
from learnscope.engine.data.simulated.streams import open_stream
from learnscope.engine.models.base import Curves, Model, check_work
from learnscope.engine.models.capabilities import Capability
from learnscope.engine.models.smoother import Summable
from learnscope.engine.runtime.cache import get_or_compute
from learnscope.engine.runtime.progress import Task, as_task, blocks, run_to_end
from learnscope.engine.runtime.threads import parallel_map
from learnscope.engine.studies.bias_variance.bias import Deviations, SquaredBias, group_members

KEPT_CURVES = 60

# Nodes that crowd towards the ends, where flexible fits swing most, with weights that average.
_ANGLES = (np.arange(160) + 0.5) * np.pi / 160
_NODES = (1 - np.cos(_ANGLES)) / 2
_WEIGHTS = np.sin(_ANGLES) / np.sin(_ANGLES).sum()


@dataclass(frozen=True)
class Design:
    """All that the fits depend on."""

    function: str
    x_min: float
    x_max: float
    noise: float
    n: int
    generator: str
    seed: int
    model: Model
    steps: tuple[float, ...]

    def spread(self, fractions: Floats) -> Floats:
        return self.x_min + (self.x_max - self.x_min) * fractions

    def truth(self, x: Floats) -> Floats:
        return formula(self.function)(x)

    @cached_property
    def grid(self) -> Floats:
        return self.spread(_NODES)

    @cached_property
    def truth_on_grid(self) -> Floats:
        return self.truth(self.grid)


@dataclass(frozen=True, eq=False)
class _Moments:
    """The mean of some fits over the grid, and their summed squared deviations from it.

    `deviations` are of the noise-free fits, where the model has them.
    """

    count: int
    mean: Floats
    squares: Floats
    training_mse_sum: Floats
    deviations: Deviations

    def __add__(self, other: "_Moments") -> "_Moments":
        count, shift = self.count + other.count, other.mean - self.mean
        return _Moments(
            count,
            self.mean + shift * (other.count / count),
            self.squares + other.squares + shift**2 * (self.count * other.count / count),
            self.training_mse_sum + other.training_mse_sum,
            self.deviations + other.deviations,
        )


@dataclass(frozen=True, eq=False)
class _Batch:
    x: Floats
    y: Floats
    fits: Curves
    moments: _Moments
    kept_curves: Floats


@dataclass(frozen=True)
class Decomposition:
    test_mse: float
    bias_squared: float
    variance: float
    standard_error: float | None
    noise_in_bias: float
    """What the noise of the simulation adds to `bias_squared`, on average."""


@dataclass(frozen=True, eq=False)
class Outcome:
    """The experiment after `count` training sets. Arrays are shaped (steps, grid) or (steps,)."""

    design: Design
    x0: float
    compared: tuple[float, ...]
    _moments: _Moments
    _first: list[_Batch]
    _last: _Batch
    # One array for each batch. The list grows as the run goes on, so `count` bounds it.
    _at_x0: list[Floats]

    @property
    def count(self) -> int:
        return self._moments.count

    @property
    def sample_mean_fit(self) -> Floats:
        """The plain mean of these fits, with all their noise."""
        return self._moments.mean

    @property
    def mean_fit(self) -> Floats:
        """The best estimate of the expected fit."""
        return self.design.truth_on_grid + self._moments.deviations.mean

    @property
    def mean_fit_error(self) -> Floats:
        return self._moments.deviations.mean_error

    @cached_property
    def bias_squared_by_x(self) -> Floats:
        """0 where it cannot be told from 0."""
        squares, noise = self._moments.deviations.mean**2, self.mean_fit_error**2
        return self._without_rounding(np.where(squares > 9 * noise, squares - noise, 0))

    @cached_property
    def variance_by_x(self) -> Floats:
        """Divided by N − 1, so that it gains the variance / N that bias² is rid of."""
        return self._without_rounding(self._moments.squares / (self.count - 1 or np.nan))

    @cached_property
    def bias_squared(self) -> SquaredBias:
        estimate, error = self._moments.deviations.mean_square(_WEIGHTS)
        # A wild fit magnifies rounding just as it magnifies noise.
        rounding = self._rounding + 1e-22 * np.nan_to_num(self.variance)
        is_exact = self._moments.deviations.mean**2 @ _WEIGHTS <= rounding
        estimate, error = np.where(is_exact, 0, [estimate, error])
        return SquaredBias(estimate, error, negligible=0.05 * self._plain_test_mse.min())

    @property
    def variance(self) -> Floats:
        return self.variance_by_x @ _WEIGHTS

    @cached_property
    def test_mse(self) -> Floats:
        """The expected value over fresh noise, which needs no test set."""
        parts = self.bias_squared.value + self.variance + self.design.noise**2
        return np.where(np.isnan(parts), self._plain_test_mse, parts)

    @cached_property
    def _plain_test_mse(self) -> Floats:
        """The same expectation, known even where its parts are not."""
        moments = self._moments
        by_x = (moments.mean - self.design.truth_on_grid) ** 2 + moments.squares / self.count
        return self._without_rounding(by_x @ _WEIGHTS) + self.design.noise**2

    @cached_property
    def _rounding(self) -> float:
        """The largest squared error that may be arithmetic's alone."""
        return 1e-22 * float(np.mean(self.design.truth_on_grid**2))

    def _without_rounding(self, squares: Floats) -> Floats:
        return np.where(squares <= self._rounding, 0, squares)

    @property
    def training_mse(self) -> Floats:
        return self._without_rounding(self._moments.training_mse_sum / self.count)

    @property
    def best(self) -> float:
        """The least flexible step with the least test MSE, apart from rounding."""
        equals = np.flatnonzero(self.test_mse <= self.test_mse.min() + self._rounding)
        return self.design.steps[equals[0 if self.design.model.path.larger_is_flexible else -1]]

    @cached_property
    def truth_at_x0(self) -> float:
        return float(self.design.truth(np.array([self.x0]))[0])

    @cached_property
    def _predictions_and_noise(self) -> Floats:
        return np.concatenate(self._at_x0, axis=1)[:, : self.count]

    @property
    def fresh_noise(self) -> Floats:
        """The noise of each repeat's new observation at x₀."""
        return self._predictions_and_noise[-1]

    def predictions(self, step: float) -> Floats:
        """Each fit's prediction at x₀, for one of the compared steps."""
        return self._predictions_and_noise[self.compared.index(step)]

    def at_x0(self, step: float) -> Decomposition:
        predictions = self.predictions(step)
        losses = (self.truth_at_x0 + self.fresh_noise - predictions) ** 2
        return Decomposition(
            test_mse=float(losses.mean()),
            bias_squared=float((predictions.mean() - self.truth_at_x0) ** 2),
            variance=float(predictions.var()),
            standard_error=losses.std(ddof=1) / np.sqrt(self.count) if self.count > 1 else None,
            noise_in_bias=float(predictions.var() / (self.count - 1 or np.nan)),
        )

    def first_curves(self, step: float) -> Floats:
        row = self.design.steps.index(step)
        return np.concatenate([batch.kept_curves[row] for batch in self._first])

    def sample(self, latest: bool) -> tuple[Floats, Floats]:
        """The first training set, or the latest."""
        batch, row = (self._last, -1) if latest else (self._first[0], 0)
        return batch.x[row], batch.y[row]


def outcomes(
    design: Design, repeats: int, x0: float, compared: tuple[float, ...]
) -> Iterator[Outcome]:
    """The outcome so far, after each batch of training sets."""
    check_work(repeats * design.model.size, design.n, "repeats")
    stream = open_stream(design.generator, design.seed)
    rows = [design.steps.index(step) for step in compared]

    def fitted(block: slice, uniforms: Floats, normals: Floats) -> tuple[_Batch, Floats]:
        fit = partial(_fit, design, uniforms, normals[:, :-1], block.start)
        batch = get_or_compute((design, block.start, block.stop), fit)
        predictions = batch.fits.predict(np.array([x0]))[rows, :, 0]
        return batch, np.vstack([predictions, design.noise * normals[:, -1]])

    def batches() -> Iterator[Task[tuple[_Batch, Floats]]]:
        for block in blocks(repeats, min(design.model.sets_at_once(design.n), 100)):
            # Each repeat draws n values of x, their noise, and then the noise of a fresh y₀.
            draws = stream.rounds(block.stop - block.start, design.n, design.n + 1)
            yield as_task(partial(fitted, block, *draws))

    outcome, first, at_x0 = None, list[_Batch](), list[Floats]()
    for stage in parallel_map(batches(), repeats):
        batch, predictions = run_to_end(stage)
        moments = outcome._moments + batch.moments if outcome else batch.moments
        first = first if outcome and outcome.count >= KEPT_CURVES else [*first, batch]
        at_x0.append(predictions)
        yield (outcome := Outcome(design, x0, compared, moments, first, batch, at_x0))


def _fit(design: Design, uniforms: Floats, normals: Floats, first: int) -> _Batch:
    x, model = design.spread(uniforms), design.model
    truth = design.truth(x)
    y = truth + design.noise * normals
    if model.has(Capability.LINEAR_SMOOTHER):
        fits, noise_free = model.fit_sets_and_truth(x, y, truth, design.steps)
    else:
        fits, noise_free = model.fit_sets(x, y, design.steps), None
    curves, members = fits.predict(design.grid), group_members(first, len(x))
    if isinstance(noise_free, Summable):
        sums = noise_free.sums(members, design.grid)
    else:
        sums = members @ (noise_free.predict(design.grid) if noise_free else curves)
    deviations = Deviations.of(members, sums, design.truth_on_grid)
    kept, mean = curves[:, : max(KEPT_CURVES - first, 0)].copy(), curves.mean(axis=1)
    curves -= mean[:, None]
    squares = np.einsum("srx,srx->sx", curves, curves)
    moments = _Moments(len(x), mean, squares, fits.training_mse().sum(1), deviations)
    return _Batch(x, y, fits, moments, kept)
