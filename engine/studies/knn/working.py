"""The vote at the probe, worked out: the nearest row's distance, each class's votes, its share."""

from collections.abc import Sequence

import numpy as np

from learnscope.engine.core.arrays import Floats
from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.models.capabilities import HasNeighbours, Neighbourhood
from learnscope.engine.results.marks import Quotient, SquareRoot, Term
from learnscope.engine.results.result import Plot
from learnscope.engine.studies.common.worked import WorkedLine, signed, worked_plot
from learnscope.engine.studies.knn.probe import Probe

_MOST_CLASSES, _MOST_VOTES, _MOST_GAPS = 3, 5, 3


def plot(probe: Probe) -> Plot:
    """For the classes with most votes. A long sum shows its first terms."""
    near, fit, scene = probe.near, probe.fit, probe.scene
    assert near is not None
    assert fit is not None
    labels, votes = scene.training.y[near.rows], probe.votes
    totals = np.bincount(labels, votes)
    voted = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals)]
    lines, shares = [_distance(probe.query, near, fit)], []
    for label in sorted(voted[:_MOST_CLASSES]):
        name, own = (
            shortened(scene.classes[label], 12),
            np.flatnonzero((labels == label) & (votes > 0)),
        )
        terms = [_vote(near, place, fit.power) for place in own[: _MOST_VOTES + 1]]
        steps = [_joined(terms, _MOST_VOTES)] if terms != [signed(totals[label])] else []
        lines.append(WorkedLine(_("Votes({name})").format(name=name), steps, totals[label]))
        share = Quotient(signed(totals[label]), _joined([*map(signed, totals[voted])], 4))
        shares.append(
            WorkedLine(_("Share({name})").format(name=name), [share], probe.scores[label])
        )
    captions = [_("d₁ is the distance to the nearest row.")]
    if fit.standardized:
        captions.append(_("Each gap is divided by a standard deviation, taken with n − 1."))
    if fit.power and not near.distances[0]:
        captions.append(_("Rows at distance 0 take all the weight."))
    if (near.places != 1).any():
        captions.append(_("Rows that tie for the last place share it."))
    if len(voted) > _MOST_CLASSES:
        captions.append(_("The table has the other classes."))
    title = _("The vote, worked out")
    return worked_plot("working", title, lines + shares, caption=" ".join(captions), least_lines=7)


def _distance(query: Floats, near: Neighbourhood, fit: HasNeighbours) -> WorkedLine:
    """Of many columns, such as a category's 0s and 1s, only those that differ are written."""
    row = near.nearest
    columns = np.flatnonzero((query != row) | (len(row) <= _MOST_GAPS))
    opening, closing = ("(", ")²") if near.metric == "euclidean" else ("|", "|")
    terms: list[Term] = []
    for column in columns[: _MOST_GAPS + 1]:
        other = signed(row[column]) if row[column] >= 0 else f"({signed(row[column])})"
        gap = f"{opening}{signed(query[column])} − {other}{closing}"
        unit = signed(near.units[column]) + "²" * (near.metric == "euclidean")
        terms.append(Quotient(gap, unit) if fit.standardized else gap)
    formulas: dict[str, Term] = {
        "euclidean": SquareRoot(_joined(terms, _MOST_GAPS)),
        "manhattan": _joined(terms, _MOST_GAPS),
        "chebyshev": ["max(", _joined(terms, _MOST_GAPS, ", "), ")"],
    }
    return WorkedLine("d₁", [formulas[near.metric]] if terms else [], near.distances[0])


def _vote(near: Neighbourhood, place: int, power: int) -> Term:
    count, distance = signed(near.places[place]), near.distances[place]
    return Quotient(count, signed(distance) + "²" * (power == 2)) if power and distance else count


def _joined(terms: Sequence[Term], most: int, sign: str = " + ") -> list[Term]:
    shown = [*terms[:most], "…"] if len(terms) > most else terms
    return [part for term in shown for part in (sign, term)][1:]
