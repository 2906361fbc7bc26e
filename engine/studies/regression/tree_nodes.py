"""The nodes of a fitted tree in words: the rule that leads to each, and what it holds."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.dates import date_text
from learnscope.engine.core.formatting import format_number, listing, shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import decode
from learnscope.engine.models.formula_fit import FormulaFit
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.models.trees.protocols import HasNodes
from learnscope.engine.results.marks import Bars, ColourRole, Mark
from learnscope.engine.studies.regression.analysis import Analysis

if TYPE_CHECKING:
    from learnscope.engine.models.trees.cart import GrownTree

# Where room is short: the most levels of a set, digits of a cut and letters of a name.
_BRIEF_LEVELS, _BRIEF_DIGITS, _BRIEF_LETTERS = 4, 5, 22


@dataclass(frozen=True, eq=False)
class TreeNodes:
    """The tree of a `fitted` model."""

    fitted: Analysis
    _branches: dict[int, Ints] = field(default_factory=dict)
    _levels: dict[int, Ints] = field(default_factory=dict)
    _rules: dict[int, dict[object, str]] = field(default_factory=lambda: {0: {}})

    @cached_property
    def analysis(self) -> Analysis:
        """With a formula's terms as the predictors, since those are what the tree splits on."""
        fit, problem = self.fitted.fit, self.fitted.problem
        if not isinstance(fit, FormulaFit):
            return self.fitted
        train = replace(problem.train, raw=decode(fit.predictors, fit.inputs(problem.rows.x)))
        problem = replace(problem, predictors=fit.predictors, train=train, test=None)
        model = self.fitted.model.changed({"formula": ""})
        return replace(self.fitted, model=model, problem=problem, fit=fit.fit, test=None)

    @cached_property
    def tree(self) -> "GrownTree":
        assert isinstance(self.analysis.fit, HasNodes)
        return self.analysis.fit.tree

    @property
    def classes(self) -> Sequence[str]:
        return self.analysis.problem.classes

    @cached_property
    def counts(self) -> Ints:
        """The rows of each class, shaped (nodes, classes)."""
        return self.tree.counts().astype(np.int32)

    @cached_property
    def values(self) -> Floats | Ints:
        """What each node predicts, under any threshold."""
        tree, analysis = self.tree, self.analysis
        if analysis.model.threshold is None or not self.classes:
            return tree.value
        by_node = Predictions(tree.value, tree.shares().T)
        return analysis.model.decide(by_node, analysis.positive).values

    @property
    def impurity_name(self) -> str:
        if not self.classes:
            return _("MSE")
        return _("Gini") if self.tree.criterion == "gini" else _("Entropy")

    def existing(self, node: int) -> int:
        """The node, or the root if the tree has no such node."""
        return node if node < len(self.tree.left) else 0

    def path_to(self, node: int) -> list[int]:
        path = [int(node)]
        while path[-1]:
            path.append(int(self.tree.parent[path[-1]]))
        return path[::-1]

    def split_by(self, node: int) -> int:
        """The place of the predictor whose split leads to the node."""
        return int(self.tree.column[self.tree.parent[node]])

    def levels_in(self, node: int) -> Ints:
        """The levels of that predictor which reach the node, whether training had any or not."""
        if node not in self._levels:
            tree, parent = self.tree, int(self.tree.parent[node])
            if parent not in self._branches:
                self._branches[parent] = tree.level_branches(parent)
            levels = np.flatnonzero(self._branches[parent] == node - tree.left[parent])
            above = parent
            while above and self.split_by(above) != self.split_by(node):
                above = int(tree.parent[above])
            self._levels[node] = np.intersect1d(levels, self.levels_in(above)) if above else levels
        return self._levels[node]

    def condition(self, node: int, is_brief: bool = False) -> str:
        """What sends a row from the node's parent to the node."""
        if not node:
            return _("All rows")
        tree, parent, place = self.tree, self.tree.parent[node], self.split_by(node)
        if self.analysis.problem.predictors[place].levels:
            return self.among(place, self.levels_in(node).tolist(), is_brief)
        return self.cut(place, tree.threshold[parent], node == tree.left[parent], is_brief)

    def cut(self, place: int, threshold: float, is_below: bool, is_brief: bool) -> str:
        """One side of a cut in a number or a date."""
        text = f"{threshold:.{_BRIEF_DIGITS if is_brief else 10}g}"
        if place in self._has_whole_days:
            # Between whole days, the day before the cut parts the same rows.
            text = date_text(np.floor(threshold) if self._has_whole_days[place] else threshold)
        return f"{self._name(place, is_brief)} {'≤' if is_below else '>'} {text}"

    def among(self, place: int, levels: Sequence[int], is_brief: bool) -> str:
        """A set of a factor's levels. A long one is named by the rest, if those are fewer."""
        name, signs = self._name(place, is_brief), "=∈"
        names = self.analysis.problem.predictors[place].levels or ()
        if len(levels) > max(_BRIEF_LEVELS, len(names) / 2):
            levels, signs = sorted({*range(len(names))} - {*levels}), "≠∉"
        if len(levels) == 1:
            return f"{name} {signs[0]} {names[levels[0]]}"
        most = _BRIEF_LEVELS - 1 if is_brief and len(levels) > _BRIEF_LEVELS else len(levels)
        return f"{name} {signs[1]} {{{listing([names[k] for k in levels], most)}}}"

    def rule(self, node: int) -> str:
        """The conditions from the root. A narrower one takes the place of one that it implies."""
        tree, predictors, known = self.tree, self.analysis.problem.predictors, self._rules
        for above, step in pairwise(self.path_to(node)):
            if step not in known:
                place, is_first = self.split_by(step), step == tree.left[above]
                subject = place if predictors[place].levels else (place, is_first)
                known[step] = known[above] | {subject: self.condition(step)}
        return _(" and ").join(known[node].values()) or self.condition(0)

    def prediction(self, node: int) -> str:
        value = self.values[node]
        if self.classes:
            return self.classes[int(value)]
        return format_number(self.analysis.as_response(value))

    def shading(self, nodes: Ints, edges: Floats) -> list[Mark]:
        """Rectangles in the colour of each node's class, or as dark as its value is high."""
        values = self.values[nodes]
        if self.classes:
            return [
                Bars(f"class {k}", *edges[:, values == k], colour=int(k), opacity=0.25)
                for k in np.unique(values).tolist()
            ]
        low, high = self.tree.value.min(), self.tree.value.max()
        strengths = np.round(0.07 + 0.48 * (values - low) / (high - low or 1), 2)
        return [Bars("values", *edges, colour=ColourRole.FIT, strengths=strengths)]

    def _name(self, place: int, is_brief: bool) -> str:
        name = self.analysis.problem.predictors[place].name
        return shortened(name, _BRIEF_LETTERS) if is_brief else name

    @cached_property
    def _has_whole_days(self) -> dict[int, bool]:
        """By the place of each predictor that is a date."""
        problem = self.analysis.problem
        dates = [place for place, each in enumerate(problem.predictors) if each.is_date]
        return {place: not (problem.train.raw[:, place] % 1).any() for place in dates}


def outline(edges: Floats) -> Mark:
    """Around the chosen node. `edges` are the left, right, bottom and top, shaped (4, boxes)."""
    return Bars("chosen", *edges, colour=ColourRole.ACCENT, hollow=True, screen_only=True)
