"""A tree as boxes and lines, and its leaves as a table."""

import textwrap
from dataclasses import replace
from functools import partial

import numpy as np

from learnscope.engine.core.formatting import format_number, listing, shortened
from learnscope.engine.core.i18n import _
from learnscope.engine.results.marks import ColourRole, Line, TextBoxes, joined_curves
from learnscope.engine.results.result import Axis, Column, Drag, Plot, Press, Table
from learnscope.engine.runtime.cache import cached
from learnscope.engine.studies.regression.analysis import Analysis
from learnscope.engine.studies.regression.curves import sentences
from learnscope.engine.studies.regression.tree_layout import (
    TreeLayout,
    layout_around,
    layout_from,
    page_tops,
)
from learnscope.engine.studies.regression.tree_nodes import TreeNodes, outline

MOST_LISTED = 2_000
# With more classes, a box counts only the one that it predicts.
_MOST_COUNTED = 5
_MOST_PAGES = 12


def diagram(nodes: TreeNodes, chosen: int) -> Plot:
    """From left to right, starting far enough down to show the chosen node at full size."""
    plot = _drawn(nodes, layout_around(nodes.tree, nodes.path_to(chosen)), chosen)
    return replace(plot, pages=lambda: _pages(nodes) or [plot])


def _pages(nodes: TreeNodes) -> list[Plot]:
    """Paper cannot zoom, so each branch that is drawn small gets a figure of its own."""
    tops = page_tops(nodes.tree, _MOST_PAGES)
    plots = [_drawn(nodes, layout_from(nodes.tree, top), top) for top in tops]
    title = _("The tree goes on: {rule}")
    return plots[:1] + [
        replace(
            plot, key=f"tree-{number}", title=title.format(rule=shortened(nodes.rule(top), 200))
        )
        for number, (top, plot) in enumerate(zip(tops[1:], plots[1:], strict=True), 2)
    ]


def _drawn(nodes: TreeNodes, layout: TreeLayout, chosen: int) -> Plot:
    tree, edges, top = nodes.tree, layout.edges, int(layout.nodes[0])

    def text_of(box: int) -> list[str]:
        node = int(layout.nodes[box])
        heading = ("◂ " if node == top and top else "") + nodes.condition(node, is_brief=True)
        is_cut_off = tree.left[node] >= 0 and box not in layout.parents
        return [heading + " ▸" * bool(is_cut_off), *_contents(nodes, node)]

    def grab(press: Press) -> Drag | None:
        box = layout.box_at(press.x, press.y)
        return None if box is None else lambda to: {"node": int(layout.nodes[box])}

    def tooltip(press: Press) -> str:
        box = layout.box_at(press.x, press.y)
        return "" if box is None else _in_full(nodes, int(layout.nodes[box]))

    marks = [
        Line("links", *joined_curves(*layout.links()), colour=ColourRole.NOISE, width=1),
        *nodes.shading(layout.nodes, edges),
        outline(edges[:, layout.nodes == chosen]),
        TextBoxes("text", *edges, text_of=text_of),
    ]
    leaves, full_size = int((tree.left < 0).sum()), int(layout.is_full_size.sum())
    title = _("A tree with {leaves:,} leaves") if leaves > 1 else _("A tree with no split")
    captions, hint = [_counts_caption(nodes)], _("Click a box to see its rows and its splits.")
    if full_size < len(tree.left):
        text = _("{drawn} of {count:,} nodes are drawn at full size.")
        captions.insert(0, text.format(drawn=full_size, count=len(tree.left)))
        hint = _("Scroll to zoom, or click a box to follow the tree.")
    return Plot(
        "tree",
        title.format(leaves=leaves),
        Axis("", 0, layout.columns),
        Axis("", 0, 1, flipped=True),
        marks,
        caption=sentences(*captions),
        hint=hint,
        has_axes=False,
        zoom_subject=(top, len(tree.left)),
        grab=grab,
        tooltip=tooltip,
        numbers=partial(_all_leaves, nodes),
    )


@cached
def listed_leaves(fitted: Analysis) -> Table:
    """Kept, so that picking another node does not write the rules again."""
    return _leaves_table(TreeNodes(fitted), MOST_LISTED)


def _leaves_table(nodes: TreeNodes, most: int) -> Table:
    tree, classes = nodes.tree, nodes.classes
    leaves, title = np.flatnonzero(tree.left < 0), _("Leaves")
    if len(leaves) > most:
        text = _("The first {most:,} of {count:,} leaves: the diagram’s numbers have all")
        title = text.format(most=most, count=len(leaves))
    leaves, show = leaves[:most], _("Show in the tree")
    values = [classes[int(k)] for k in nodes.values[leaves]] if classes else nodes.values[leaves]
    columns = [
        nodes.analysis.response_column(Column("value", _("Prediction"), values)),
        Column("rows", _("Rows"), tree.rows[leaves]),
        Column("rule", _("Rule"), [nodes.rule(leaf) for leaf in leaves.tolist()]),
    ]
    statistics = [
        Column("node", _("Node"), leaves),
        Column("impurity", nodes.impurity_name, tree.impurity[leaves]),
        *(Column(f"count_{name}", name, nodes.counts[leaves, k]) for k, name in enumerate(classes)),
    ]
    actions = [{show: {"node": leaf}} for leaf in leaves.tolist()]
    return Table(
        "leaves", title, columns, _("Leaves"), row_actions=actions, json_columns=statistics
    )


def _all_leaves(nodes: TreeNodes) -> Table:
    table = _leaves_table(nodes, len(nodes.tree.left))
    return replace(table, columns=[*table.columns, *table.json_columns], json_columns=())


def _counts_caption(nodes: TreeNodes) -> str:
    if len(nodes.classes) > _MOST_COUNTED:
        return _("Counts are of the predicted class / the others.")
    names = " / ".join(shortened(name, 30) for name in nodes.classes)
    return _("Counts are of {classes}.").format(classes=names) if names else ""


def _contents(nodes: TreeNodes, node: int) -> list[str]:
    """The prediction with the number of rows, and any counts with the impurity."""
    rows, impurity = int(nodes.tree.rows[node]), nodes.tree.impurity[node]
    summary = _("{value}, n = {rows:,}").format(value=nodes.prediction(node), rows=rows)
    if not nodes.classes:
        return [summary, f"{nodes.impurity_name}\xa0{format_number(impurity)}"]
    counts = nodes.counts[node].tolist()
    if len(counts) > _MOST_COUNTED:
        counts = [own := counts[int(nodes.values[node])], rows - own]
    return [summary, f"{' / '.join(map(str, counts))}, {nodes.impurity_name}\xa0{impurity:.3f}"]


def _in_full(nodes: TreeNodes, node: int) -> str:
    """The way from the root, and the classes by name."""
    lines = [textwrap.fill(nodes.rule(node), 70, max_lines=12, placeholder=" …")]
    lines += _contents(nodes, node)
    if nodes.classes:
        counts = nodes.counts[node]
        present = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
        lines.append(listing([f"{nodes.classes[k]}: {counts[k]:,}" for k in present], 6))
    return "\n".join(lines)
