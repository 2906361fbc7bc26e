"""The product of naive Bayes, with a line for each factor and a column for each class."""

import math
from collections.abc import Iterator

import numpy as np

from learnscope.engine.core.formatting import shortened, with_minus
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import Bars, ColourRole, Equation, Label, Mark, Quotient, Term
from learnscope.engine.results.result import Axis, Plot, Table
from learnscope.engine.studies.common.worked import signed
from learnscope.engine.studies.regression.bayes.factors import Factor, WorkedRow

_MOST_CLASSES, _MOST_FACTORS = 3, 7
_FEWEST_LINES = 8
_LEFT = 0.32
"""The share of the width that the lines' names take."""

Line = tuple[str, list[list[Term]]]
"""A line's name, and its working for each class that is shown."""


def product(row: WorkedRow, numbers: Table) -> Plot:
    """For the most probable classes. A long list of factors ends in one line for the rest."""
    ranked = np.lexsort((-row.log_products, -row.posteriors))
    shown = sorted(ranked[:_MOST_CLASSES].tolist())
    factors, lines = [*_factor_lines(row, shown)], [*_bayes_lines(row, shown)]
    lines[:0] = factors
    edges = np.linspace(_LEFT, 1, len(shown) + 1).tolist()
    band = np.array([[0], [1], [len(factors) - 0.5], [len(lines) - 0.5]])
    marks: list[Mark] = [Bars("theorem", *band, colour=ColourRole.NOISE, opacity=0.1)]
    for column, k in enumerate(shown):
        name, label = shortened(row.classes[k], 54 // len(shown)), int(row.fit.labels[k])
        marks.append(
            Label(
                f"class {column}",
                edges[column],
                -0.8,
                name,
                (0, 0.5),
                colour=label,
                size=13,
                bold=True,
            )
        )
    for place, (name, cells) in enumerate(lines):
        is_bold = place == len(lines) - 1
        marks.append(Label(f"line {place}", 0, place, name, (0, 0.5), size=12, bold=is_bold))
        marks += [
            Equation(
                f"{place} {column}", edges[column] + 0.006, place, edges[column + 1] - 0.015, terms
            )
            for column, terms in enumerate(cells)
        ]
    return Plot(
        "product",
        _("Naive Bayes, worked out for the row x"),
        Axis("", 0, 1),
        Axis("", -1.15, max(len(lines), _FEWEST_LINES) - 0.5, flipped=True),
        marks,
        caption=" ".join(_captions(row)),
        has_axes=False,
        numbers=numbers,
    )


def _factor_lines(row: WorkedRow, shown: list[int]) -> Iterator[Line]:
    listed = len(row.factors) if len(row.factors) <= _MOST_FACTORS else _MOST_FACTORS - 1
    for factor in row.factors[:listed]:
        value = shortened(factor.value, 12)
        name = f"{shortened(factor.predictor.name, 25 - len(value))} = {value}"
        yield name, [[_working(row, factor, k), " = ", _exp(factor.logs[k])] for k in shown]
    if rest := row.factors[listed:]:
        logs = np.sum([factor.logs for factor in rest], axis=0)
        yield _("The other {count:,}").format(count=len(rest)), [[_exp(logs[k])] for k in shown]


def _working(row: WorkedRow, factor: Factor, k: int) -> Term:
    levels, normals, at = row.fit.levels, row.fit.normals, (k, factor.place)
    if factor.is_density:
        return f"N({signed(normals.means[at])}, {signed(normals.deviations[at])}²)"
    count, size, added = f"{levels.counts[at]:.0f}", str(row.fit.sizes[k]), levels.smoothing
    if not added:
        return Quotient(count, size)
    to_all = str(factor.predictor.width) + ("" if added == 1 else f"·{added:g}")
    return Quotient(f"{count} + {added:g}", f"{size} + {to_all}")


def _bayes_lines(row: WorkedRow, shown: list[int]) -> Iterator[Line]:
    fit, products = row.fit, row.log_products
    yield _("Their product, f(x | class)"), [[_exp(row.log_likelihoods[k])] for k in shown]
    priors = [Quotient(str(size), str(fit.sizes.sum())) for size in fit.sizes]
    yield _("Prior, Pr(class)"), [[priors[k], " = ", signed(fit.priors[k])] for k in shown]
    yield _("Product × prior"), [[_exp(products[k])] for k in shown]
    posteriors: list[list[Term]] = [[signed(row.posteriors[k])] for k in shown]
    if len(shown) == 2:  # more would leave no room for the quotients
        sign = " = " if math.isfinite(row.log_total) else " → "
        for k, terms in zip(shown, posteriors, strict=True):
            terms[:0] = Quotient(_exp(products[k]), _exp(row.log_total)), sign
    yield _("Pr(class | x)"), posteriors


def _captions(row: WorkedRow) -> Iterator[str]:
    if len(row.classes) > _MOST_CLASSES:
        text = _("These are the {shown} most probable of {count} classes.")
        yield text.format(shown=_MOST_CLASSES, count=len(row.classes))
    if len(row.fit.levels.columns) and (added := row.fit.levels.smoothing):
        yield _("Smoothing adds {added:g} to the count of each level.").format(added=added)
    if len(row.fit.normals.columns):
        yield _("N(μ, σ²) is the normal density at the row’s value.")
    yield _("The last line divides by the sum over all classes, {sum}.").format(
        sum=_exp(row.log_total)
    )


def _exp(log: float) -> str:
    """The number with this log, which may be too small or too large for a float."""
    if abs(log) < 700 or log == -math.inf:
        return signed(math.exp(log))
    power, fraction = divmod(log / math.log(10), 1)
    return with_minus(f"{10**fraction:.4g}e{power:.0f}")
