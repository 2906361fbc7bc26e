"""A model's terms as a formula for patsy, which statsmodels reads too."""

import keyword
import re
import unicodedata
from dataclasses import dataclass

from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.functions import parameters_of
from learnscope.engine.data.expressions.syntax import Part
from learnscope.engine.data.formulas.formula import BASES, Atom
from learnscope.engine.export.code.plan import Learner
from learnscope.engine.export.code.python.data import Frame
from learnscope.engine.export.code.python.expressions import TEXT, TRUTH, Code, Translator
from learnscope.engine.export.code.python.source import Source, no_equivalent
from learnscope.engine.models.code import Line


@dataclass
class FormulaWriter:
    """In a formula a column hides a function of the same name, so such names are avoided."""

    out: Source
    frame: Frame

    def column(self, name: str) -> str:
        is_plain = name.isidentifier() and unicodedata.normalize("NFKC", name) == name
        if is_plain and not keyword.iskeyword(name) and name != "Intercept":
            return name
        return f"{self.builtin('Q')}({name!r})"

    def builtin(self, name: str) -> str:
        if name not in self.frame.columns:
            return name
        return self._needing("patsy") + f".builtins.{name}"

    def right_side(self, learner: Learner, line: Line) -> str:
        """The learner's formula, or its predictors added up, in the form that the line takes."""
        formula, predictors = learner.formula, {p.name: p for p in learner.use.predictors}

        def alone(name: str) -> str:
            column, levels = self.column(name), predictors[name].levels
            if levels is None and line.degree != 1:
                basis = self._needing("poly" if line.with_inference else "powers")
                return f"{basis}({column}, {line.degree})" if line.degree else ""
            if levels is not None and line.inputs == "indicators":
                return f"{self.builtin('C')}({column}, {self._needing('np')}.eye({len(levels)}))"
            return column

        if not formula:
            return " + ".join(filter(None, map(alone, predictors))) or "1"
        terms = []
        for term in formula.terms:
            if len(term) == 1 and term[0].is_column:
                terms.append(alone(term[0].name))
            else:
                terms.append(":".join(self._atom(atom, line) for atom in term))
        crossed = {a.name for term in formula.terms if len(term) > 1 for a in term if a.is_column}
        if any(alone(name) != self.column(name) for name in crossed):
            raise no_equivalent(_("this model with these interactions"))
        return " + ".join(["0"] * (not formula.has_intercept) + [*filter(None, terms)]) or "1"

    def _atom(self, atom: Atom, line: Line) -> str:
        if atom.is_column:
            return self.column(atom.name)
        columns = {
            node: self.frame.columns[name]._replace(text=self.column(name), has_gaps=False)
            for node, name in atom.names.items()
        }
        translate = Translator(columns, lambda code: f"{self._needing('training')}({code.text})")
        text = self._term(atom, translate, line)
        used = set(re.findall(r"\b(np|pd)\.", text)) | translate.needs
        for name in used:
            self._needing(name)
        return text

    def _term(self, atom: Atom, translate: Translator, line: Line) -> str:
        tree, function = atom.tree, atom.function
        if function in BASES:
            parameters = parameters_of(tree, *BASES[function])
            given = dict(zip(parameters, map(translate, tree.children), strict=True))
            x = given.pop("x")
            if given.pop("raw", Code("False")).text not in ("False", "0"):
                degree = given.get("degree", Code("1")).text
                return f"{self._needing('np')}.vander(1.0 * {x.atom}, {degree} + 1, True)[:, 1:]"
            options = [f"{key}={code.text}" for key, code in given.items()]
            return f"{self._needing(function)}({', '.join([x.text, *options])})"
        code = translate(tree)
        is_category = code.type is TEXT or function in ("factor", "relevel")
        if is_category and line.inputs == "indicators":
            raise no_equivalent(_("this model with a category that its formula makes"))
        if function == "relevel":
            parameters = parameters_of(tree, ("x", "ref"), 2)
            ref = tree.children[parameters.index("ref")]
            if ref.part is not Part.TEXT:
                raise no_equivalent(_("{name}() with these options").format(name="relevel"))
            level = self.frame.value(atom.columns[0], ref.text)
            return f"{self.builtin('C')}({code.text}, {self.builtin('Treatment')}({level!r}))"
        if is_category:
            return f"{self.builtin('C')}({code.text})"
        is_call = re.fullmatch(r"np\.\w+\([^()]*\)", code.text) and code.type is not TRUTH
        return code.text if is_call else f"{self.builtin('I')}({code.text})"

    def _needing(self, name: str) -> str:
        if name in self.frame.columns:
            raise no_equivalent(
                _("a formula beside a column that is called “{name}”").format(name=name)
            )
        self.out.needs.add(name)
        return name
