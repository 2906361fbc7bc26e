"""Models in R: their formulas, and functions that fit one, a grid of them, or the best of those."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from learnscope.engine.data.expressions.evaluation import learns
from learnscope.engine.data.expressions.functions import parameters_of
from learnscope.engine.data.expressions.operands import Operand, ValueType, operand_of
from learnscope.engine.data.formulas.formula import BASES, Atom, Formula
from learnscope.engine.data.formulas.parsing import right_side
from learnscope.engine.data.tables.table import Variable
from learnscope.engine.export.code.plan import Learner
from learnscope.engine.export.code.r.expressions import Code, Translator, as_number
from learnscope.engine.export.code.r.syntax import STRING, comment, literal, vector
from learnscope.engine.models.r_code import RLine, RTerm, RUse, braced, lines_of

_MOST_SPELT = 6
_NUMBER = re.compile(rf"{STRING}|#[^\n]*|(?<![\w.])(\d+(?:\.\d+)?(?:e[+-]?\d+)?)(?![\w.])")


@dataclass
class Learners:
    """Writes models for a frame of these `variables`, and collects what they need.

    `names` are those in R of all the frame's columns. `positive` counts from 0.
    """

    variables: dict[str, Variable]
    names: dict[str, str]
    response: str
    positive: int | None = None
    exposure: str = ""
    needs_scores: bool = False
    is_tested: bool = True
    extra_factor: str = ""
    """A column that joins the terms, as the response does in a table of counts."""
    needs: dict[str, None] = field(default_factory=dict)
    caveats: dict[str, None] = field(default_factory=dict)

    def line(self, learner: Learner) -> RLine:
        """It predicts scores if they are needed, and else values, under any threshold."""
        model, use = learner.model, self._use(learner, learner.formula)
        line = model.in_r(replace(use, needs_scores=self.gives_scores(learner)))
        self.needs |= dict.fromkeys(line.needs)
        self.caveats |= dict.fromkeys(line.caveats)
        return line

    def gives_scores(self, learner: Learner) -> bool:
        is_asked = self.needs_scores or learner.model.threshold is not None
        return is_asked and bool(learner.use.classes)

    def decision(self, learner: Learner) -> str:
        """The classes that a matrix of `scores` stands for."""
        if (threshold := learner.model.threshold) is None or self.positive is None:
            return 'classes[max.col(scores, "first")]'
        k = self.positive + 1
        other = f'classes[-{k}][max.col(scores[, -{k}, drop = FALSE], "first")]'
        other = f"classes[{3 - k}]" if learner.use.classes == 2 else other
        return f"ifelse(scores[, {k}] >= {literal(threshold)}, classes[{k}], {other})"

    def function(self, learner: Learner) -> str:
        """A function of `train`. Its result predicts, with any scores as an attribute."""
        line = self.line(learner)
        if self.gives_scores(learner):
            decided = self.decision(learner)
            decided = f"structure({decided}, scores = scores)" if self.needs_scores else decided
            line = replace(line, predict=braced(f"scores <- {line.predict}", decided))
        return line.as_function()

    def grid(self, cells: Sequence[Learner], name: str) -> str:
        """A list of functions. Those that differ only in numbers come from one with parameters."""
        written = [(cell, self.function(cell)) for cell in cells]
        shapes = [_NUMBER.sub(lambda m: "0" if m[1] else m[0], code) for _cell, code in written]
        order = sorted(range(len(cells)), key=lambda n: shapes.index(shapes[n]))
        families = [
            _family([written[n] for n in members])
            for _shape, members in groupby(order, shapes.__getitem__)
        ]
        joined = families[0]
        if len(families) > 1:
            joined = f"c({braced((',' + chr(10)).join(families))[1:-1]})"
        back = f"[{vector(np.argsort(order) + 1)}]" * (order != sorted(order))
        return f"{name} <- {joined}{back}"

    def notes(self) -> str:
        return lines_of(*map(comment, self.caveats))

    def _use(self, learner: Learner, formula: Formula | None) -> RUse:
        predictors = learner.use.predictors
        read = [each.name for each in predictors]

        def under(text: str) -> RUse:
            return self._use(learner, right_side(text, read))

        terms = tuple(map(self._term, formula.terms) if formula else map(self._column, read))
        terms += (RTerm(self.extra_factor),) * bool(self.extra_factor)
        is_whole = [term.code for term in terms] == [
            own for own in self.names.values() if own != self.response
        ]
        is_narrow = len(terms) == 1 and (
            terms[0].distinct or (terms[0].is_column and predictors[0].width == 2)
        )
        has_intercept = not formula or formula.has_intercept
        return RUse(
            self.response,
            terms,
            learner.use.classes,
            1 if is_narrow else 2,
            under,
            positive=1 if self.positive is None else self.positive,
            has_intercept=has_intercept,
            has_dot=is_whole and has_intercept and len(terms) > _MOST_SPELT,
            exposure=self.exposure,
            is_tested=self.is_tested,
        )

    def _column(self, name: str) -> RTerm:
        variable = self.variables[name]
        is_factor = variable.levels is not None
        return RTerm(
            self.names[name], 0 if is_factor else variable.distinct, True, False, is_factor
        )

    def _term(self, atoms: tuple[Atom, ...]) -> RTerm:
        parts = [self._column(a.columns[0]) if a.is_column else self._atom(a) for a in atoms]
        if len(parts) == 1:
            return parts[0]
        code, has_factor = ":".join(p.code for p in parts), any(p.is_categorical for p in parts)
        return RTerm(code, 0, False, True, has_factor)

    def _atom(self, atom: Atom) -> RTerm:
        """Summaries name `train`, since R would work them out anew on the rows to predict."""
        columns = {n: Code(self.names[k], self._operand(k)) for n, k in atom.names.items()}

        def learnt(x: Code) -> str:
            return f"train${x.text}" if x.text in self.names.values() else f"with(train, {x.text})"

        translator = Translator(columns, learnt if self.is_tested else None)
        if atom.function in BASES:
            self.needs |= dict.fromkeys(["splines"] * (atom.function != "poly"))
            keys = parameters_of(atom.tree, *BASES[atom.function])
            given = dict(zip(keys, map(translator.code, atom.tree.children), strict=True))
            words = [as_number(given.pop("x")).text]
            words += [f"{k.replace('boundary_', 'Boundary.')} = {v.text}" for k, v in given.items()]
            return RTerm(f"{atom.function}({', '.join(words)})", is_column=False)
        if atom.function == "cut" and self.is_tested and any(map(learns, atom.tree.children)):
            translator = replace(translator, open_cut=atom.tree)
        code = translator.code(atom.tree)
        is_factor = code.value.type in (ValueType.CATEGORY, ValueType.TRUTH)
        is_call = atom.function != "i" and re.fullmatch(r"[\w.]+\(.*\)", code.text)
        term = code.text if is_call else f"I({translator.bare(atom.tree).text})"
        return RTerm(term, is_column=False, is_categorical=is_factor)

    def _operand(self, name: str) -> Operand:
        return operand_of(self.variables[name])


def _family(members: list[tuple[Learner, str]]) -> str:
    """`Map` over the numbers that differ, each named by the setting that has those values."""
    first = members[0][1]
    found = [[match[1] for match in _NUMBER.finditer(code)] for _cell, code in members]
    settings = {
        tuple(
            literal(v) if isinstance(v := m.cell[key], int | float) else "" for m, _c in members
        ): (key.rpartition(".")[2])
        for key in members[0][0].cell
    }
    parameters, places = dict[tuple[str, ...], str](), iter(zip(*found, strict=True))

    def parameter(match: re.Match[str]) -> str:
        if len({*(values := next(places))}) == 1:
            return match[0]
        name = f"{settings.get(values, f'value{len(parameters) + 1}')}_tried"
        return parameters.setdefault(values, name)

    code = _NUMBER.sub(parameter, first)
    if not parameters:
        return f"list({code})" if len(members) == 1 else f"rep(list({code}), {len(members)})"
    values = ", ".join(vector(map(float, each)) for each in parameters)
    return f"Map(function({', '.join(parameters.values())}) {code}, {values})"
