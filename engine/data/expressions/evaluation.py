"""Working out an expression's tree for all rows at once."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from learnscope.engine.core.arrays import Bools
from learnscope.engine.data.expressions.functions import CONSTANTS, ROW, function_of
from learnscope.engine.data.expressions.operands import Operand, list_of, single, text_of
from learnscope.engine.data.expressions.operators import compare, operate
from learnscope.engine.data.expressions.syntax import Node, Part


@dataclass(frozen=True)
class Scope:
    """The columns that an expression names, each `rows` long.

    Summaries are taken from `learnt`. Those that it lacks are worked out from the `training` rows,
    or from all, and added to it. `row()` counts on from `rows_before`.
    """

    columns: Mapping[Node, Operand]
    rows: int
    training: Bools | None = None
    learnt: dict[Node, Operand] = field(default_factory=dict)
    rows_before: int = 0

    def evaluate(self, tree: Node) -> Operand:
        stack: list[Operand] = []
        with np.errstate(all="ignore"):
            for node in tree.walk(self.is_settled):
                if self.is_settled(node):
                    value = self.learnt[node]
                else:
                    first = len(stack) - len(node.children)
                    value, stack[first:] = self._value(node, stack[first:]), []
                stack.append(replace(value, node=node))
        return stack[0]

    def is_settled(self, node: Node) -> bool:
        """Whether it is a summary that was learnt, and so needs no column any more."""
        return node in self.learnt and function_of(node)[0].apply is None

    def _value(self, node: Node, operands: list[Operand]) -> Operand:
        match node.part:
            case Part.NUMBER:
                return single(float(node.text))
            case Part.TEXT:
                return text_of(node.text)
            case Part.LIST:
                return list_of(operands)
            case Part.OPERATION:
                return operate(node.text, *operands)
            case Part.COMPARISON:
                return compare(node.labels, operands)
            case Part.CALL:
                return self._call(node, operands)
        return self.columns.get(node) or CONSTANTS[node.text]

    def _call(self, node: Node, operands: list[Operand]) -> Operand:
        function, parameters = function_of(node)
        named = dict(zip(parameters, operands, strict=False))
        if function.learn and node not in self.learnt:
            training = {name: each.within(self.training) for name, each in named.items()}
            self.learnt[node] = function.learn(**training)
        if function.apply is None:
            return self.learnt[node]
        if function is ROW:
            return function.apply(self.rows_before, self.rows)
        if function.learn:
            return function.apply(self.learnt[node], **named)
        return function.apply(**named) if named else function.apply(*operands)


def learns(tree: Node) -> bool:
    """Whether its value in one row depends on other rows."""
    return any(node.part is Part.CALL and function_of(node)[0].learn for node in tree.walk())


def counts_rows(tree: Node) -> bool:
    return any(node.part is Part.CALL and function_of(node)[0] is ROW for node in tree.walk())
