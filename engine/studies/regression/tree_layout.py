"""Where each box of a tree diagram goes.

A tree runs from left to right. A page of it, a few levels, fills the plot. Beside each branch that
goes on, the next page is drawn in miniature, so that zooming in finds it looking like the first.
"""

from collections import deque
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from learnscope.engine.core.arrays import Bools, Floats, Ints

if TYPE_CHECKING:
    from learnscope.engine.models.trees.cart import GrownTree

# The levels and the rows of a page: for a subtree that then shows whole, and for any other.
_WHOLE, _PART = (5, 12), (3, 8)
_LEAST_ROWS, _LEAST_COLUMNS = 4, 3
_MOST_BOXES = 600
# The share of its column and of its row that a box takes.
_WIDE, _HIGH = 0.93, 0.9


@dataclass(frozen=True, eq=False)
class TreeLayout:
    """Boxes by their centres and sizes, all shaped (boxes,). The first is that of the top node.

    `parents` are places among the boxes. The plot spans 0 to `columns` across and 0 to 1 down.
    """

    nodes: Ints
    parents: Ints
    x: Floats
    y: Floats
    width: Floats
    height: Floats
    columns: float

    @property
    def edges(self) -> Floats:
        """The left, right, bottom and top, shaped (4, boxes)."""
        across, down = self.width / 2, self.height / 2
        return np.array([self.x - across, self.x + across, self.y - down, self.y + down])

    @property
    def is_full_size(self) -> Bools:
        return np.asarray(self.width == self.width[0])

    def box_at(self, x: float, y: float) -> int | None:
        under = (abs(self.x - x) <= self.width / 2) & (abs(self.y - y) <= self.height / 2)
        return int(under.argmax()) if under.any() else None

    def links(self) -> tuple[Floats, Floats]:
        """The corners of the line to each box from its parent, both shaped (boxes − 1, 4)."""
        (left, right, *_heights), parents = self.edges, self.parents[1:]
        bend = (right[parents] + left[1:]) / 2
        x = np.column_stack([right[parents], bend, bend, left[1:]])
        return x, np.column_stack([self.y[parents], self.y[parents], self.y[1:], self.y[1:]])


def layout_around(tree: "GrownTree", path: list[int]) -> TreeLayout:
    """From the highest node of this path from the root whose page shows the last one's split."""
    chosen = path[-1]
    wanted = max(int(tree.left[chosen]), chosen)
    tops = (top for top in path[-_WHOLE[0] - 1 :] if any(wanted in on for on in _page(tree, top)))
    return layout_from(tree, next(tops))


def page_tops(tree: "GrownTree", most: int) -> list[int]:
    """The top nodes of the pages that show the whole tree, or none if it takes more than `most`."""
    tops = [0]
    for top in tops:
        tops += [node for node in _page(tree, top)[-1] if tree.left[node] >= 0]
        if len(tops) > most:
            return []
    return tops


def _children(tree: "GrownTree", node: int) -> range:
    return range(tree.left[node], tree.left[node] + tree.children[node])


def _page(tree: "GrownTree", top: int) -> list[list[int]]:
    """The nodes on each level of the page that starts at `top`. It always has that node's split."""
    whole = _levels(tree, top, *_WHOLE)
    return _levels(tree, top, *_PART) if tree.children[whole[-1]].any() else whole


def _levels(tree: "GrownTree", top: int, most_levels: int, most_rows: int) -> list[list[int]]:
    levels, rows = [[top]], 1
    while len(levels) <= most_levels:
        below = [child for node in levels[-1] for child in _children(tree, node)]
        rows += len(below) - int(np.count_nonzero(tree.children[levels[-1]]))
        if not below or (rows > most_rows and len(levels) > 1):
            break
        levels.append(below)
    return levels


def _rows(tree: "GrownTree", levels: list[list[int]]) -> tuple[dict[int, float], int]:
    """Each node's row, counted from the middle of its page, and the number of rows."""
    rows, ends, last = dict[int, float](), list[int](), {*levels[-1]}

    def place(node: int) -> float:
        if node in last or tree.left[node] < 0:
            rows[node] = len(ends)
            ends.append(node)
        else:
            below = [place(child) for child in _children(tree, node)]
            rows[node] = (below[0] + below[-1]) / 2
        return rows[node]

    place(levels[0][0])
    return {node: row - (len(ends) - 1) / 2 for node, row in rows.items()}, len(ends)


def layout_from(tree: "GrownTree", top: int) -> TreeLayout:
    """A cell is one column wide and `unit` high on the first page, and keeps that shape."""
    levels = _page(tree, top)
    rows, count = _rows(tree, levels)
    unit = 1 / min(max(count, _LEAST_ROWS), _WHOLE[1])
    # Each box's centre and scale.
    cells = {top: (0.5, 0.5 + rows[top] * min(unit, 1 / count), 1.0)}
    # Each page's top node, its middle, its height and its largest scale.
    pages = deque([(top, 0.5, 1.0, 1.0)])
    while pages and len(cells) < _MOST_BOXES:
        start, middle, room, largest = pages.popleft()
        levels = _page(tree, start)
        rows, count = _rows(tree, levels)
        scale = largest if count * unit * largest <= room * (1 + 1e-9) else room / (count * unit)
        edge = cells[start][0] + cells[start][2] / 2
        for across, nodes in enumerate(levels[1:]):
            x = edge + (across + 0.5) * scale
            cells |= {node: (x, middle + rows[node] * scale * unit, scale) for node in nodes}
        going_on = (node for node in levels[-1] if tree.left[node] >= 0)
        pages += ((node, cells[node][1], scale * unit, scale / _PART[1]) for node in going_on)
    x, y, scales = np.array([*cells.values()]).T
    places = {node: place for place, node in enumerate(cells)}
    parents = np.array([places.get(int(tree.parent[node]), -1) for node in cells])
    columns = max(float((x + scales / 2).max()), _LEAST_COLUMNS)
    sizes = _WIDE * scales, _HIGH * unit * scales
    return TreeLayout(np.array([*cells]), parents, x, y, *sizes, columns)
