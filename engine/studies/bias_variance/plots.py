"""The plots of the bias–variance study."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import Rows
from learnscope.engine.results.marks import (
    Band,
    Boxes,
    ColourRole,
    Label,
    Line,
    Mark,
    Points,
    Rule,
    hinges,
    jitter,
    joined_curves,
)
from learnscope.engine.results.result import Axis, Drag, Facet, Plot, Press, drag_decimals, padded
from learnscope.engine.studies.bias_variance.decomposition import ErrorDecomposition
from learnscope.engine.studies.bias_variance.simulation import SimulationDesign
from learnscope.engine.studies.common.path_plots import (
    along_path,
    best_marks,
    fitting_sides,
    focus_rule,
    path_axis,
    picks_step,
)

_MOST_DOTS = 150


@dataclass(frozen=True, eq=False)
class BiasVariancePlots:
    """One method for each plot. `selected` is the model's own complexity.

    While `decomposition` replays the first few training sets, `full_run` is the finished
    experiment, which holds the axes still. Otherwise it is None.
    """

    decomposition: ErrorDecomposition
    full_run: ErrorDecomposition | None
    complexities: Sequence[float]
    selected: float

    def sample(self) -> Plot:
        title = _("The truth and training set {number}").format(number=self._sample_number)
        x, noise = self._fine_x, 2 * self._simulation.noise
        y = self._simulation.truth(x)
        band = Band(
            "noise",
            x,
            y - noise,
            y + noise,
            colour=ColourRole.NOISE,
            label="f(x) ± 2σ",
            opacity=0.2,
        )
        return self._over_x("sample", title, [band, self._points(6), self._truth()])

    def fits(self) -> Plot:
        title = (
            _("Training set {number}, fitted at each complexity")
            if self._simulation.model.path.is_flexibility
            else _("Training set {number}, fitted")
        )
        facets = [
            Facet(self._name(step), [self._points(4), self._truth(), self._sample_fit(step)])
            for step in self.complexities
        ]
        plot = self._over_x("fits", title.format(number=self._sample_number), [])
        return replace(plot, facets=facets)

    def bundle(self) -> Plot:
        title = _("{step}, fitted to many training sets").format(step=self._name(self.selected))
        plot = self._over_x("bundle", title, [*self._bundle(self.selected), *self._x0()])
        return replace(plot, caption=self._mean_caption([self.selected]), grab=self._grab_x0)

    def bundles(self) -> Plot:
        facets = [Facet(self._name(step), self._bundle(step)) for step in self.complexities]
        plot = self._over_x("bundles", _("Many fits and their mean, against the truth"), self._x0())
        caption = self._mean_caption(self.complexities)
        return replace(plot, caption=caption, facets=facets, grab=self._grab_x0)

    def predictions(self) -> Plot:
        decomposition, places = self.decomposition, np.arange(float(len(self.complexities)))
        predictions = np.array([decomposition.predictions(step) for step in self.complexities])
        dots = predictions[:, :_MOST_DOTS]
        across = jitter(places, dots.shape[1])
        marks: list[Mark] = [
            Points(
                "dots",
                across.ravel(),
                dots.ravel(),
                size=4 if dots.shape[1] > 30 else 5,
                colour=ColourRole.FIT,
                opacity=0.45 if dots.shape[1] > 30 else 0.9,
                label=_count_label(_("Predictions"), dots.shape[1], decomposition.count),
            ),
            Boxes("boxes", places, hinges(predictions), width=0.66),
            Rule(
                "truth", "y", decomposition.truth_at_x0, width=1.5, stroke="dashed", label="f(x₀)"
            ),
        ]
        if self.full_run:
            latest = across[:, -1] if decomposition.count <= _MOST_DOTS else places
            y = predictions[:, -1]
            marks.append(
                Points("latest", latest, y, size=9, colour=ColourRole.TEST, label=_("Latest"))
            )
        scale = np.array([self._for_axes.predictions(step) for step in self.complexities])
        model = self._simulation.model
        names = [f"{step:g}" if model.path.field else _(model.title) for step in self.complexities]
        ticks = tuple(zip(places, names, strict=True))
        return Plot(
            "predictions",
            _("Predictions at x₀ = {x0:g}").format(x0=decomposition.x0),
            Axis(_(self._simulation.model.path.label), -0.5, len(places) - 0.5, ticks=ticks),
            Axis(
                _("Prediction"), *padded([*hinges(scale).ravel(), decomposition.truth_at_x0], 0.12)
            ),
            marks,
        )

    def tradeoff(self) -> Plot:
        decomposition, simulation, path = (
            self.decomposition,
            self._simulation,
            self._simulation.model.path,
        )
        steps, best = (
            np.array(simulation.steps, dtype=float),
            simulation.steps.index(decomposition.best),
        )
        errors = self._for_axes.test_mse
        top = 1.18 * max(errors[0 if path.larger_is_flexible else -1], 1.7 * errors.min()) or 1.0
        x = replace(
            path_axis(simulation.model, steps[0], steps[-1]), flipped=not path.larger_is_flexible
        )
        bias = decomposition.bias_squared.value
        unknown = steps[np.isnan(bias)]
        marks = [
            *([focus_rule(self.selected)] if path.field else []),
            Rule(
                "noise",
                "y",
                simulation.noise**2,
                colour=ColourRole.NOISE,
                stroke="dashed",
                label="σ²",
            ),
            Line("bias", steps, bias, colour=ColourRole.BIAS, label=_("Bias²")),
            *(
                Label(f"?{at}", at, 0, "?", (0.5, 1), colour=ColourRole.BIAS, bold=True)
                for at in unknown
            ),
            Line(
                "variance",
                steps,
                decomposition.variance,
                colour=ColourRole.VARIANCE,
                label=_("Variance"),
            ),
            Line(
                "train",
                steps,
                decomposition.training_mse,
                colour=ColourRole.TRAIN,
                stroke="dotted",
                label=_("Training"),
            ),
            Line(
                "test",
                steps,
                decomposition.test_mse,
                colour=ColourRole.TEST,
                width=2.5,
                label=_("Test"),
            ),
            *(
                best_marks(x, steps[best], decomposition.test_mse[best])
                if path.is_flexibility
                else []
            ),
            *fitting_sides(x, top, path),
        ]
        return Plot(
            "tradeoff",
            _("Error against complexity, averaged over x")
            if path.is_flexibility
            else _("Error, averaged over x"),
            x,
            Axis(_("MSE"), -0.02 * top, top),
            along_path(marks),
            caption=_("At a ?, simulation noise swamps bias².") if len(unknown) else "",
            grab=picks_step(path, simulation.model.max_complexity(simulation.n)),
        )

    def across_x(self) -> Plot:
        simulation, x = self._simulation, self._simulation.grid
        noise = np.full_like(x, simulation.noise**2)

        def layers(decomposition: ErrorDecomposition, step: float) -> Floats:
            row = simulation.steps.index(step)
            variance = np.nan_to_num(decomposition.variance_by_x[row])
            parts = [0 * x, noise, decomposition.bias_squared_by_x[row], variance]
            return np.cumsum(parts, axis=0)

        def bands(step: float) -> list[Mark]:
            edges = layers(self.decomposition, step)
            kinds = [
                (ColourRole.NOISE, "σ²"),
                (ColourRole.BIAS, _("Bias²")),
                (ColourRole.VARIANCE, _("Variance")),
            ]
            return [
                Band(
                    ink.name,
                    x,
                    edges[index],
                    edges[index + 1],
                    colour=ink,
                    label=label,
                    opacity=0.7,
                )
                for index, (ink, label) in enumerate(kinds)
            ]

        # The very ends can be thousands of times higher than the rest, so they may run off the top.
        # So may a fit of huge variance, which would otherwise flatten every other panel.
        steps = sorted(self.complexities, reverse=not simulation.model.path.larger_is_flexible)
        heights = [np.quantile(layers(self._for_axes, step)[-1], 0.8) for step in steps]
        top = 1.3 * min(max(heights), max(heights[0], 5 * min(heights)))
        plot = self._over_x("across-x", _("Expected test MSE across x"), self._x0(on_curve=False))
        return replace(
            plot,
            y=Axis(_("Squared error"), 0, top or 1.0),
            caption=_("Bias² is drawn only where it stands out from simulation noise."),
            facets=[Facet(self._name(step), bands(step)) for step in self.complexities],
            grab=self._grab_x0,
        )

    @property
    def _simulation(self) -> SimulationDesign:
        return self.decomposition.simulation

    @property
    def _for_axes(self) -> ErrorDecomposition:
        return self.full_run or self.decomposition

    @property
    def _sample_number(self) -> int:
        return self.decomposition.count if self.full_run else 1

    @cached_property
    def _fine_x(self) -> Floats:
        return self._simulation.x_at(np.linspace(0, 1, 301))

    def _name(self, step: float) -> str:
        return self._simulation.model.name_at(step)

    def _over_x(self, key: str, title: str, marks: Sequence[Mark]) -> Plot:
        x = Axis("x", *padded([self._simulation.x_min, self._simulation.x_max], 0.01))
        return Plot(key, title, x, self._y_axis, marks)

    @cached_property
    def _y_axis(self) -> Axis:
        truth, noise = self._simulation.truth(self._fine_x), 2.4 * self._simulation.noise
        return Axis("y", *padded([truth.min() - noise, truth.max() + noise]))

    def _truth(self) -> Line:
        y = self._simulation.truth(self._fine_x)
        return Line("truth", self._fine_x, y, stroke="dashed", label=_("True f(x)"))

    def _points(self, size: float) -> Points:
        x, y = self.decomposition.sample(latest=bool(self.full_run))
        return Points("sample", x, y, size=size, colour=ColourRole.DATA, label=_("Training set"))

    def _sample_fit(self, step: float) -> Line:
        x, y = self.decomposition.sample(latest=bool(self.full_run))
        fit = self._simulation.model.at(step).fit(Rows(x[:, None], y))
        curve = fit.predict(self._fine_x[:, None], [step]).values[0]
        colour = ColourRole.TEST if self.full_run else ColourRole.FIT
        return Line("fit", self._fine_x, curve, colour=colour, label=_("Fit"))

    def _bundle(self, step: float) -> list[Mark]:
        grid, curves = self._simulation.grid, self.decomposition.first_curves(step)
        label = _count_label(_("Fits"), len(curves), self.decomposition.count)
        opacity = float(np.clip(1.6 / np.sqrt(len(curves)), 0.22, 0.6))
        return [
            Line(
                "fits",
                *joined_curves(grid, curves),
                colour=ColourRole.FIT,
                width=1,
                opacity=opacity,
                label=label,
            ),
            *([self._points(4), self._sample_fit(step)] if self.full_run else []),
            self._mean(step),
            self._truth(),
        ]

    def _mean(self, step: float) -> Line:
        """A replay shows the mean of the fits in view, which has yet to settle."""
        decomposition, row = self.decomposition, self._simulation.steps.index(step)
        if self.full_run:
            y, label = decomposition.sample_mean_fit[row], _("Mean so far")
        else:
            y = np.where(self._is_mean_unsure(step), np.nan, decomposition.mean_fit[row])
            label = _("Mean fit")
        return Line(
            "mean", self._simulation.grid, y, colour=ColourRole.BIAS, width=2.5, label=label
        )

    def _is_mean_unsure(self, step: float) -> Bools:
        error = self.decomposition.mean_fit_error[self._simulation.steps.index(step)]
        return error > 0.04 * (self._y_axis.high - self._y_axis.low)

    def _mean_caption(self, steps: Sequence[float]) -> str:
        has_gaps = not self.full_run and any(self._is_mean_unsure(step).any() for step in steps)
        return _("The mean fit is left out where simulation noise swamps it.") if has_gaps else ""

    def _x0(self, on_curve: bool = True) -> list[Mark]:
        x0, truth = self.decomposition.x0, self.decomposition.truth_at_x0
        rule = Rule("x0", "x", x0, colour=ColourRole.ACCENT, width=1.5, label="x₀")
        point = Points("f(x0)", np.array([x0]), np.array([truth]), size=11, shape="diamond")
        return [rule, point] if on_curve else [rule]

    def _grab_x0(self, press: Press) -> Drag | None:
        low, high = self._simulation.x_min, self._simulation.x_max
        decimals = drag_decimals(high - low)

        def drag(to: Press) -> dict[str, float]:
            return {"x0": min(max(round(to.x, decimals), low), high)}

        return drag if abs(press.x - self.decomposition.x0) <= press.reach_x else None


def _count_label(what: str, drawn: int, count: int) -> str:
    if drawn == count:
        return f"{what} ({count})"
    return _("{what} ({drawn} of {count:,})").format(what=what, drawn=drawn, count=count)
