"""The Tree view: a diagram, linked to the rows and to the candidate splits of its chosen node."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from learnscope.engine.core.i18n import _
from learnscope.engine.data.table_source import TableSource
from learnscope.engine.models.trees.protocols import HasPruning
from learnscope.engine.results.result import Column, Layout, Plot, Table
from learnscope.engine.settings.fields import HIDDEN, ControlState, Place
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.settings import RegressionSettings
from learnscope.engine.studies.regression.tree_diagram import diagram, listed_leaves
from learnscope.engine.studies.regression.tree_nodes import TreeNodes
from learnscope.engine.studies.regression.tree_regions import linked_plot
from learnscope.engine.studies.regression.tree_splits import NodeSplits

if TYPE_CHECKING:
    from learnscope.engine.models.trees.cart import Candidate, Pruning


def contents(
    settings: RegressionSettings, analysis: Analysis, candidates: "Sequence[Candidate]"
) -> tuple[list[Plot], list[Table], Layout]:
    """Beside the diagram is the working of one split, or else the regions of the leaves."""
    nodes = TreeNodes(analysis)
    chosen, fit = nodes.existing(settings.node), nodes.analysis.fit
    splits = NodeSplits(nodes, chosen, candidates, settings.candidate)
    drawn, listed = diagram(nodes, chosen), [listed_leaves(analysis), splits.table()]
    pruning = [_pruning_table(nodes, fit.pruning)] if isinstance(fit, HasPruning) else []
    if settings.working:
        return [drawn, splits.working()], [*listed[::-1], *pruning], Layout.HALVES
    linked = linked_plot(nodes, chosen, settings.level)
    return [drawn, linked], [*listed, *pruning], Layout.TABLES_BESIDE


def control_states(settings: RegressionSettings, data: TableSource) -> dict[str, ControlState]:
    """This view brings out from More the settings that shape a tree on these columns."""
    if settings.view != "tree":
        return {"working": HIDDEN}
    matters = {
        "model.leaves": True,
        "model.criterion": settings.predicts_classes(data),
        "model.splits": any(len(levels or ()) > 2 for levels in data.predictor_levels.values()),
    }
    return {key: ControlState(place=Place.MODEL) for key, does in matters.items() if does}


def _pruning_table(nodes: TreeNodes, pruning: "Pruning") -> Table:
    sizes, prune = pruning.leaves.tolist(), _("Prune to this")
    shown = sizes.index(np.count_nonzero(nodes.tree.left < 0))
    about = _("The least cost of a leaf at which this tree has the lowest loss + α · leaves.")
    columns = [
        Column("leaves", _("Leaves"), pruning.leaves, best=[shown]),
        Column("loss", _("Misclassified") if nodes.classes else _("RSS"), pruning.losses),
        Column("alpha", "α", pruning.alphas, help=about),
    ]
    return Table(
        "pruning",
        _("Cost-complexity pruning, on the training rows"),
        columns,
        _("Pruning"),
        row_actions=[{prune: {"model.leaves": size}} for size in sizes],
        default_row=shown,
    )
