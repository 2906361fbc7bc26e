"""Each predictor's best split of one node, as a table and worked out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.formatting import shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.models.trees.model import Tree
from learnscope.engine.results.marks import Quotient, Term
from learnscope.engine.results.result import Column, Plot, Table
from learnscope.engine.runtime.cache import cached_task
from learnscope.engine.runtime.progress import Progress, Task
from learnscope.engine.studies.common.worked import WorkedLine, signed, worked_plot
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.tree_nodes import TreeNodes

if TYPE_CHECKING:
    from learnscope.engine.models.trees.cart import Candidate

# A sum of more terms is given by its formula alone, and more branches get no lines of their own.
_MOST_TERMS = 4
_TIED = 1e-9
_BRANCHES = "D₁", "D₂", "D₃", "D₄"


@cached_task
def candidates_at(fitted: Analysis, node: int) -> "Task[list[Candidate]]":
    nodes, found = TreeNodes(fitted), []
    model, problem = nodes.analysis.model, nodes.analysis.problem
    assert isinstance(model, Tree)
    for candidate in model.candidates(problem.rows, nodes.tree, nodes.existing(node)):
        found.append(candidate)
        yield Progress(len(found), len(problem.predictors))
    return found


@dataclass(frozen=True, eq=False)
class NodeSplits:
    """The `candidates` at a node, one for each predictor. `wanted` names the one to work out."""

    nodes: TreeNodes
    node: int
    candidates: "Sequence[Candidate]"
    wanted: str

    @cached_property
    def _names(self) -> list[str]:
        return [predictor.name for predictor in self.nodes.analysis.problem.predictors]

    @property
    def _criterion(self) -> str:
        """The attribute of a candidate that the tree chooses by."""
        return self.nodes.tree.criterion.replace("-", "_") if self.nodes.classes else "rss"

    def _measure(self, name: str) -> Floats:
        return np.array([getattr(candidate, name) for candidate in self.candidates])

    @cached_property
    def _best(self) -> int | None:
        """The node's own predictor. At a leaf it is the one that would be next, if any."""
        if (column := int(self.nodes.tree.column[self.node])) >= 0:
            return column
        losses = self._measure(self._criterion) * (-1 if "gain" in self._criterion else 1)
        return None if np.isnan(losses).all() else int(np.nanargmin(losses))

    @property
    def _worked(self) -> int:
        return self._names.index(self.wanted) if self.wanted in self._names else self._best or 0

    def table(self) -> Table:
        measures = {
            "gain": (_("Gain"), _("The entropy that the split removes, in bits.")),
            "gain_ratio": (_("Gain ratio"), _("The gain, over the entropy of the split itself.")),
            "gini": (_("Gini"), _("The branches’ Gini index, weighted by their rows.")),
        }
        if not self.nodes.classes:
            measures = {"rss": (_("RSS"), _("The branches’ RSS, added up."))}
        best = [] if self._best is None else [self._best]
        columns = [Column("predictor", _("Predictor"), self._names)]
        for key, (label, about) in measures.items():
            marked = best if key == self._criterion else []
            columns.append(Column(key, label, self._measure(key), help=about, best=marked))
        if not self.nodes.classes:
            decrease = self._measure("rss_before") - self._measure("rss")
            columns.append(Column("decrease", _("Decrease"), decrease.clip(0)))
        columns.append(Column("split", _("Split"), list(map(self._split_text, self.candidates))))
        is_leaf, work_out = self.nodes.tree.left[self.node] < 0, _("Work it out")
        title = _("Splits not made: {node}") if is_leaf else _("Best splits: {node}")
        return Table(
            "candidates",
            title.format(node=self.nodes.condition(self.node, is_brief=True)),
            columns,
            _("Candidates"),
            row_actions=[{work_out: {"working": True, "candidate": name}} for name in self._names],
            default_row=self._worked,
            remarks=list(map(self._remark, self.candidates)),
        )

    def _remark(self, candidate: "Candidate") -> str:
        if not candidate.is_split:
            return _("cannot split")
        if self._criterion != "gain_ratio" or self._best is None:
            return ""
        is_passed_over = candidate.gain_ratio > self.candidates[self._best].gain_ratio + _TIED
        return _("gain below the average") if is_passed_over else ""

    def working(self) -> Plot:
        """The tree's own measure for one candidate, from the counts to the value in the table."""
        candidate, name = self.candidates[self._worked], shortened(self._names[self._worked], 40)
        lines = {"rss": _rss_lines, "gini": _gini_lines}.get(self._criterion, _gain_lines)(
            candidate
        )
        named = [("D", self.nodes.condition(self.node, is_brief=True))]
        if len(candidate.rows) <= _MOST_TERMS:
            named += zip(_BRANCHES, self._branches(candidate), strict=False)
        caption = "; ".join(f"{symbol}: {shortened(rows, 80)}" for symbol, rows in named) + "."
        if not candidate.is_split:
            lines, caption = lines[:1], _("This predictor cannot split these rows.")
        title = _("The split on “{name}”, worked out").format(name=name)
        return worked_plot("split", title, lines, caption=caption, least_lines=8)

    def _branches(self, candidate: "Candidate") -> list[str]:
        nodes, place = self.nodes, candidate.predictor
        if candidate.levels or not candidate.is_split:
            return [nodes.among(place, levels, True) for levels in candidate.levels]
        return [nodes.cut(place, candidate.threshold, side, True) for side in (True, False)]

    def _split_text(self, candidate: "Candidate") -> str:
        place = candidate.predictor
        if candidate.levels or not candidate.is_split:
            names = self.nodes.analysis.problem.predictors[place].levels or ()
            return " | ".join(", ".join(names[k] for k in levels) for levels in candidate.levels)
        cut = self.nodes.cut(place, candidate.threshold, True, False)
        return cut.removeprefix(self._names[place]).lstrip()


def _shares(counts: Floats | Ints) -> list[Quotient]:
    return [Quotient(f"{count:.0f}", f"{counts.sum():.0f}") for count in counts if count]


def _written_out(terms: Sequence[Term]) -> list[Term]:
    """The step that has the numbers, unless it would be too long to read."""
    return [list(terms)] if len(terms) <= _MOST_TERMS else []


def _entropy_steps(counts: Floats | Ints) -> list[Term]:
    terms: list[Term] = [
        [" − " if place else "−", share, " log₂ ", share]
        for place, share in enumerate(_shares(counts))
    ]
    return ["−Σ p log₂ p", *_written_out(terms)]


def _gini_steps(counts: Floats | Ints) -> list[Term]:
    squares = [Quotient(f"{share.top}²", f"{share.bottom}²") for share in _shares(counts)]
    terms: list[Term] = [[" − " if place else "1 − ", each] for place, each in enumerate(squares)]
    return ["1 − Σ p²", *_written_out(terms)]


def _impurity_lines(
    candidate: "Candidate",
    name: str,
    steps: Callable[[Floats], list[Term]],
    before: float,
    by_branch: Floats,
    after: float,
) -> list[WorkedLine]:
    """The impurity of the node, of each branch, and the mean of the branches'."""
    counts = candidate.stump.counts()
    lines = [WorkedLine(f"{name}(D)", steps(counts[0]), before)]
    if len(by_branch) <= _MOST_TERMS:
        for symbol, own, value in zip(_BRANCHES, counts[1:], by_branch, strict=False):
            lines.append(WorkedLine(f"{name}({symbol})", steps(own)[-1:], value))
    terms: list[Term] = [
        [" + " * bool(place), share, f" × {signed(by_branch[place])}"]
        for place, share in enumerate(_shares(candidate.rows))
    ]
    formula: Term = ["Σ ", Quotient("|Dⱼ|", "|D|"), f" {name}(Dⱼ)"]
    after_name = _("{measure} after").format(measure=name)
    return [*lines, WorkedLine(after_name, _written_out(terms) or [formula], after)]


def _difference(name: str, before: float, after: float) -> WorkedLine:
    return WorkedLine(name, [f"{signed(before)} − {signed(after)}"], max(before - after, 0))


def _gain_lines(candidate: "Candidate") -> list[WorkedLine]:
    before, after, own = candidate.entropy_before, candidate.entropy, candidate.split_entropy
    return [
        *_impurity_lines(candidate, "Info", _entropy_steps, before, candidate.entropies, after),
        _difference(_("Gain"), before, after)._replace(value=candidate.gain),
        WorkedLine("SplitInfo", _entropy_steps(candidate.rows)[-1:], own),
        WorkedLine(
            _("Gain ratio"),
            [Quotient(_("Gain"), "SplitInfo"), Quotient(signed(candidate.gain), signed(own))],
            candidate.gain_ratio,
        ),
    ]


def _gini_lines(candidate: "Candidate") -> list[WorkedLine]:
    before, after = candidate.gini_before, candidate.gini
    lines = _impurity_lines(candidate, "Gini", _gini_steps, before, candidate.ginis, after)
    return [*lines, _difference(_("Decrease"), before, after)]


def _rss_lines(candidate: "Candidate") -> list[WorkedLine]:
    stump, name = candidate.stump, _("RSS")
    sums = stump.weight * stump.impurity
    symbols = ["D", *(_BRANCHES if len(candidate.rows) <= _MOST_TERMS else ())]
    lines = []
    for symbol, rows, mean, rss in zip(symbols, stump.rows, stump.value, sums, strict=False):
        squares = f"Σ(y {'+' if mean < 0 else '−'} {signed(abs(mean))})²"
        step = _("{sum} over {rows:,} rows").format(sum=squares, rows=int(rows))
        lines.append(WorkedLine(f"{name}({symbol})", [step], rss))
    added = " + ".join(map(signed, sums[1:])) if len(symbols) > 1 else f"Σ {name}(Dⱼ)"
    return [
        *lines,
        WorkedLine(_("{measure} after").format(measure=name), [added], candidate.rss),
        _difference(_("Decrease"), candidate.rss_before, candidate.rss),
    ]
