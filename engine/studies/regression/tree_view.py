"""A tree as a diagram, linked to the part of the data that its chosen node covers."""

from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np

from learnscope.engine.core.arrays import Floats, Ints
from learnscope.engine.core.dates import date_text
from learnscope.engine.core.formatting import format_number, shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.data.rows import decode
from learnscope.engine.models.capabilities import HasNodes, TreeNodes
from learnscope.engine.models.formula_fit import FormulaFit
from learnscope.engine.models.predictions import Predictions
from learnscope.engine.results.marks import (
    Bars,
    ColourRole,
    Label,
    Line,
    Mark,
    Points,
    joined_curves,
)
from learnscope.engine.results.result import Axis, Column, Drag, Plot, Press, Table
from learnscope.engine.studies.common.scatter import (
    class_points,
    drawn_rows,
    jittered,
    point_size,
    sample_caption,
)
from learnscope.engine.studies.regression import curves
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.profiles import x_axis

_LEVELS = 3
_MOST_LISTED = 2_000
_MOST_REGIONS = 600


@dataclass(frozen=True, eq=False)
class TreeView:
    """The plots and table of a fitted tree. `node` is the chosen one, or else the root."""

    fitted: Analysis
    node: int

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
    def _tree(self) -> TreeNodes:
        assert isinstance(self.analysis.fit, HasNodes)
        return self.analysis.fit.tree

    @cached_property
    def _values(self) -> Floats | Ints:
        """What each node predicts, under any threshold."""
        tree, analysis = self._tree, self.analysis
        if not analysis.problem.classes:
            return tree.value
        by_node = Predictions(tree.value, tree.shares().T)
        return analysis.model.decide(by_node, analysis.positive).values

    @property
    def _chosen(self) -> int:
        return self.node if self.node < len(self._tree.left) else 0

    @cached_property
    def _parents(self) -> Ints:
        parents, inner = np.full(len(self._tree.left), -1), np.flatnonzero(self._tree.left >= 0)
        parents[self._tree.left[inner]] = parents[self._tree.left[inner] + 1] = inner
        return parents

    @cached_property
    def _columns(self) -> list[tuple[int, str | None]]:
        """For each encoded column, its predictor's place, and its level if it has one."""
        predictors = enumerate(self.analysis.problem.predictors)
        return [(place, level) for place, p in predictors for level in p.levels or [None]]

    @cached_property
    def _has_whole_days(self) -> dict[int, bool]:
        """By the place of each predictor that is a date."""
        problem = self.analysis.problem
        dates = [place for place, each in enumerate(problem.predictors) if each.is_date]
        return {place: not (problem.train.raw[:, place] % 1).any() for place in dates}

    def diagram(self) -> Plot:
        """A few levels from left to right, starting far enough down to show the chosen node."""
        tree, path = self._tree, self._path_to(self._chosen)
        below = int(tree.left[self._chosen] >= 0)
        top = path[max(len(path) - 1 + below - _LEVELS, 0)]
        places: dict[int, tuple[int, float]] = {}
        ends: list[int] = []

        def place(node: int, level: int) -> float:
            if level == _LEVELS or tree.left[node] < 0:
                ends.append(node)
                y = len(ends) - 1.0
            else:
                y = sum(place(int(tree.left[node]) + side, level + 1) for side in (0, 1)) / 2
            places[node] = level, y
            return y

        place(top, 0)
        nodes = list(places)
        x, y = np.array([places[node] for node in nodes], dtype=float).T
        links = np.array(
            [[*places[self._parents[n]], *places[n]] for n in nodes if n != top]
        ).reshape(-1, 4)
        x0, y0, x1, y1 = links.T
        elbows = joined_curves(
            np.column_stack([x0, x0, x1 - 0.47]),
            np.column_stack([y0 + 0.4 * np.sign(y1 - y0), y1, y1]),
        )
        at = [nodes.index(self._chosen)]
        marks = [
            Line("links", *elbows, colour=ColourRole.NOISE, width=1),
            *self._shaded(np.array(nodes), x - 0.47, x + 0.47, y - 0.4, y + 0.4),
            Bars(
                "chosen",
                x[at] - 0.47,
                x[at] + 0.47,
                y[at] - 0.4,
                y[at] + 0.4,
                colour=ColourRole.ACCENT,
                hollow=True,
                screen_only=True,
            ),
        ]
        for slot, node in enumerate(nodes):
            more = " ▸" if node in ends and tree.left[node] >= 0 else ""
            rule = ("◂ " if node == top and top else "") + self._condition(node, 13)
            prediction = _("{value}, n = {rows:,}").format(
                value=self._prediction(node), rows=int(tree.rows[node])
            )
            marks.append(Label(f"rule {slot}", *places[node], rule, (0.5, 0.88), bold=True))
            marks.append(Label(f"value {slot}", *places[node], prediction + more, (0.5, 0.12)))

        def grab(press: Press) -> Drag | None:
            under = np.flatnonzero((abs(x - press.x) < 0.47) & (abs(y - press.y) < 0.45))
            return (lambda to: {"node": nodes[under[0]]}) if len(under) else None

        spare = max(6 - len(ends), 0) / 2
        axes = (
            Axis("", -0.5, max(x.max(), 2) + 0.5),
            Axis("", -0.5 - spare, len(ends) - 0.5 + spare, flipped=True),
        )
        leaves, caption = int((tree.left < 0).sum()), ""
        title = _("A tree with {leaves:,} leaves") if leaves > 1 else _("A tree with no split")
        hint = _("Click a box to see its rows.")
        if len(nodes) < len(tree.left):
            text = _("{drawn} of {count:,} nodes are drawn. The tree goes on at each arrow.")
            caption = text.format(drawn=len(nodes), count=len(tree.left))
            hint = _("Click a box to see its rows, or to follow the tree beyond it.")
        return Plot(
            "tree",
            title.format(leaves=leaves),
            *axes,
            marks,
            caption=caption,
            hint=hint,
            has_axes=False,
            grab=grab,
            numbers=partial(self.table, leaves),
        )

    def linked(self, level: float) -> Plot:
        """The steps along one predictor, or the regions of the two that split the most rows."""
        analysis, tree, problem = self.analysis, self._tree, self.analysis.problem
        inner = tree.left >= 0
        split_predictors = np.array([place for place, _level in self._columns])[tree.column[inner]]
        use = np.bincount(split_predictors, tree.weight[inner], len(problem.predictors))
        places = np.sort(np.argsort(-use, kind="stable")[:2])
        rows = drawn_rows(*problem.train.raw[:, places].T)
        points = np.column_stack(
            [
                jittered(problem.train.raw[rows, p], bool(problem.predictors[p].levels), p)
                for p in places
            ]
        )
        if len(places) == 1:
            plot = curves.fit_plot(analysis, level, "none")
            shown = next(mark for mark in plot.marks if isinstance(mark, Points))
            assert shown.rows is not None
            rows = np.searchsorted(problem.train.numbers + 1, shown.rows)
            points = np.column_stack([shown.x, shown.y])
        else:
            plot = self._regions(places, rows, points, is_exact=int(np.count_nonzero(use)) <= 2)
        x = problem.rows.x[rows]
        inside = tree.leaves(x, [tree.depth[self._chosen]])[0] == self._chosen
        rings = Points(
            "inside",
            *points[inside & bool(self._chosen)].T,
            size=9,
            shape="ring",
            colour=ColourRole.ACCENT,
            label=_("In the chosen box"),
            screen_only=True,
        )

        def grab(press: Press) -> Drag | None:
            row = press.nearest(points)
            return None if row is None else lambda to: {"node": int(tree.leaves(x[[row]])[0, 0])}

        return replace(plot, key="regions", marks=[*plot.marks, rings], grab=grab)

    def table(self, most: int = _MOST_LISTED) -> Table:
        tree = self._tree
        leaves = np.flatnonzero(tree.left < 0)
        title = _("Leaves")
        if len(leaves) > most:
            text = _("The first {most:,} of {count:,} leaves: the diagram’s numbers have all")
            title = text.format(most=most, count=len(leaves))
        leaves, classes = leaves[:most], self.analysis.problem.classes
        values = (
            [classes[int(k)] for k in self._values[leaves]] if classes else self._values[leaves]
        )
        rules = [
            _(" and ").join(self._condition(n) for n in self._path_to(int(leaf))[1:])
            or self._condition(0)
            for leaf in leaves
        ]
        columns = [
            self.analysis.response_column(Column("value", _("Prediction"), values)),
            Column("rows", _("Rows"), tree.rows[leaves]),
            Column("rule", _("Rule"), rules),
        ]
        return Table("leaves", title, columns, _("Leaves"))

    def _regions(self, places: Ints, rows: Ints, points: Floats, is_exact: bool) -> Plot:
        problem, tree = self.analysis.problem, self._tree
        x, y = (x_axis(self.analysis, int(place)) for place in places)
        leaves, marks = np.flatnonzero(tree.left < 0), list[Mark]()
        captions = [sample_caption(len(rows), len(problem.train))]
        if not is_exact:
            captions.append(_("The tree splits on other predictors too."))
        if not any(problem.predictors[place].levels for place in places):
            if is_exact and len(leaves) > _MOST_REGIONS:
                captions.append(
                    _("Regions are shaded for up to {most} leaves.").format(most=_MOST_REGIONS)
                )
            leaves = leaves if is_exact and len(leaves) <= _MOST_REGIONS else leaves[:0]
            edges = np.array([self._box(node, places, x, y) for node in (*leaves, self._chosen)]).T
            marks = self._shaded(leaves, *edges[:, :-1])
            marks.append(
                Bars(
                    "chosen",
                    *edges[:, -1:],
                    colour=ColourRole.ACCENT,
                    hollow=True,
                    screen_only=True,
                )
            )
        numbers, size = problem.train.numbers[rows] + 1, point_size(len(rows)) - 2
        if problem.classes:
            marks += class_points(points, problem.rows.y[rows], problem.classes, size, numbers)
        else:
            marks.append(Points("rows", *points.T, size=size, colour=ColourRole.DATA, rows=numbers))
        caption = curves.sentences(*captions)
        return Plot("regions", _("Where it splits"), x, y, marks, caption=caption)

    def _box(self, node: int, places: Ints, x: Axis, y: Axis) -> list[float]:
        """The left, right, bottom and top of a node's region in the plane of two predictors."""
        tree, edges = self._tree, [x.low, x.high, y.low, y.high]
        for child in self._path_to(node)[1:]:
            parent = self._parents[child]
            for axis in np.flatnonzero(places == self._columns[tree.column[parent]][0]):
                edges[2 * axis + int(child == tree.left[parent])] = float(tree.threshold[parent])
        return edges

    def _shaded(self, nodes: Ints, *edges: Floats) -> list[Mark]:
        """Rectangles in the colour of each node's class, or as dark as its value is high."""
        values, classes = self._values[nodes], self.analysis.problem.classes
        if classes:
            return [
                Bars(f"class {k}", *(edge[values == k] for edge in edges), colour=k, opacity=0.25)
                for k in range(len(classes))
            ]
        low, high = self._tree.value.min(), self._tree.value.max()
        strengths = 0.07 + 0.48 * (values - low) / (high - low or 1)
        return [Bars("values", *edges, colour=ColourRole.FIT, strengths=strengths)]

    def _path_to(self, node: int) -> list[int]:
        path = [int(node)]
        while path[-1]:
            path.append(int(self._parents[path[-1]]))
        return path[::-1]

    def _condition(self, node: int, room: int = 200) -> str:
        if not node:
            return _("All rows")
        tree, parent = self._tree, self._parents[node]
        (place, level), is_left = self._columns[tree.column[parent]], node == tree.left[parent]
        name = shortened(self.analysis.problem.predictors[place].name, room)
        if level is None:
            threshold = f"{tree.threshold[parent]:.{5 if room < 200 else 10}g}"
            if place in self._has_whole_days:
                # Between whole days, the day before the cut parts the same rows.
                days = tree.threshold[parent]
                threshold = date_text(np.floor(days) if self._has_whole_days[place] else days)
            return f"{name} {'≤' if is_left else '>'} {threshold}"
        return f"{name} {'≠' if is_left else '='} {shortened(level, max(room + 6 - len(name), 5))}"

    def _prediction(self, node: int) -> str:
        classes, value = self.analysis.problem.classes, self._values[node]
        return (
            shortened(classes[int(value)], 11)
            if classes
            else format_number(self.analysis.as_response(value))
        )
