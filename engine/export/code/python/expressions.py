"""An expression's tree, rewritten for pandas. Nothing that the user typed is pasted in."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.functions import CONSTANTS, FUNCTIONS, function_of
from learnscope.engine.data.expressions.operands import ValueType
from learnscope.engine.data.expressions.syntax import Node, Part
from learnscope.engine.export.code.python.source import no_equivalent, number

NUMBER, TRUTH, TEXT, DATE = ValueType.NUMBER, ValueType.TRUTH, ValueType.CATEGORY, ValueType.DATE
_COMPARISON, _OR, _AND, _SUM, _PRODUCT, _SIGN, _POWER, _ATOM = range(8)
_OPERATORS = {
    "or": ("|", _OR),
    "and": ("&", _AND),
    "+": ("+", _SUM),
    "-": ("-", _SUM),
    "*": ("*", _PRODUCT),
    "/": ("/", _PRODUCT),
    "%": ("%", _PRODUCT),
    "%%": ("%", _PRODUCT),
    "%/%": ("//", _PRODUCT),
    "^": ("**", _POWER),
}
_IN_NUMPY = {"asin": "arcsin", "acos": "arccos", "atan": "arctan", "ln": "log", "step": "heaviside"}
_SUMMARIES = {
    "sd": "std",
    **{name: name for name in ("min", "max", "mean", "median", "sum", "var")},
}
_DATE_PARTS = ("year", "quarter", "month", "day", "hour", "minute")


class Code(NamedTuple):
    """Python for a column, or for a `single` value. `levels` are those of a column of texts."""

    text: str
    type: ValueType = NUMBER
    binding: int = _ATOM
    has_gaps: bool = False
    single: bool = False
    levels: tuple[str, ...] = ()
    literal: str | None = None

    def within(self, binding: int) -> str:
        return self.text if self.binding >= binding else f"({self.text})"

    @property
    def atom(self) -> str:
        return self.within(_ATOM)


def _like(text: str, parts: Sequence[Code], type: ValueType, binding: int = _ATOM) -> Code:
    return Code(text, type, binding, any(p.has_gaps for p in parts), all(p.single for p in parts))


@dataclass
class Translator:
    """`columns` has the code of each name in a tree. Summaries see the `trained` part of a column.

    `may_be_undefined` says that a function may give NaN, which a comparison must then pass on.
    """

    columns: Mapping[Node, Code]
    trained: Callable[[Code], str] = lambda code: code.atom
    rows: str = ""
    may_be_undefined: bool = False
    needs: set[str] = field(default_factory=set)

    def __call__(self, tree: Node, levels: Sequence[str] = ()) -> Code:
        """`levels` name the intervals, if the tree is a call of `cut`."""
        done: dict[Node, Code] = {}
        for node in tree.walk():
            parts = [done[child] for child in node.children]
            done[node] = self._node(node, parts, levels if node is tree else ())
        return done[tree]

    def condition(self, tree: Node) -> Code:
        return self._truth(self(tree))

    def _node(self, node: Node, parts: list[Code], levels: Sequence[str]) -> Code:
        match node.part:
            case _ if node in self.columns:
                return self.columns[node]
            case Part.NUMBER:
                return Code(number(float(node.text)), single=True)
            case Part.TEXT:
                return Code(repr(node.text), TEXT, single=True, literal=node.text)
            case Part.LIST:
                return _like(f"[{', '.join(p.text for p in parts)}]", parts, ValueType.LIST)
            case Part.COMPARISON:
                links = [*map(self._compared, node.labels, parts, parts[1:])]
                joined = " & ".join(link.within(_SUM) for link in links)
                return _like(joined, links, TRUTH, _AND) if len(links) > 1 else links[0]
            case Part.OPERATION if node.text == "in":
                items = node.children[1].children or node.children[1:]
                among = [self._alike(parts[0], self(item))[1].text for item in items]
                return Code(f"{parts[0].atom}.isin([{', '.join(among)}])", TRUTH)
            case Part.OPERATION:
                return self._operation(node.text, parts)
            case Part.CALL:
                return self._call(node, parts, levels)
        constant = CONSTANTS[node.text]
        if constant.type is TRUTH:
            return Code(str(bool(constant.values)), TRUTH, single=True)
        text = f"np.{node.text}" if node.text in ("pi", "e") else number(float(constant.values))
        return Code(text, has_gaps=node.text == "NA", single=True)

    def _alike(self, left: Code, right: Code) -> tuple[Code, Code]:
        """A typed text is a date beside a date, and takes a level's spelling beside a column."""

        def beside(own: Code, other: Code) -> Code:
            if own.literal is not None and other.type is DATE:
                self.needs.add("days")
                return Code(f"days({own.text})", DATE, single=True)
            if own.literal is not None and own.literal not in other.levels:
                spellings = {level.casefold(): level for level in other.levels}
                return own._replace(text=repr(spellings.get(own.literal.casefold(), own.literal)))
            return own

        left, right = beside(left, right), beside(right, left)
        if (left.type is TEXT) != (right.type is TEXT) and "np.nan" not in (left.text, right.text):
            raise no_equivalent(_("a text that stands for a number"))
        return left, right

    def _compared(self, sign: str, left: Code, right: Code) -> Code:
        sides = self._alike(left, right)
        if sides[0].type is TEXT and sign not in ("==", "!="):
            raise no_equivalent(_("categories that are compared by their order"))
        # Only pandas' nullable types let a comparison with a gap be missing.
        texts = [
            f"{side.atom}.astype({'string' if side.type is TEXT else 'Float64'!r})"
            if side.has_gaps and not side.single
            else side.within(_SUM)
            for side in sides
        ]
        return _like(f" {sign} ".join(texts), sides, TRUTH, _COMPARISON)

    def _operation(self, sign: str, parts: list[Code]) -> Code:
        if sign in ("not", "and", "or"):
            parts = [self._truth(part) for part in parts]
        elif any(part.type is DATE for part in parts) and len(parts) == 2:
            parts = [*map(_numeric, self._alike(*parts))]
        else:
            parts = [*map(_numeric, parts)]
        if len(parts) == 1:
            if sign == "not" and parts[0].single:
                return _like(f"np.logical_not({parts[0].text})", parts, TRUTH)
            text = ("~" if sign == "not" else sign) + parts[0].within(_SIGN)
            return _like(text, parts, parts[0].type, _SIGN)
        (left, right), (symbol, binding) = parts, _OPERATORS[sign]
        if sign == "^":
            # A whole exponent would overflow a column of integers.
            is_whole = right.text.lstrip("-").isdigit() and right.text != "2"
            text = f"{left.atom} ** {right.within(_SIGN)}" + ".0" * is_whole
        else:
            text = f"{left.within(binding)} {symbol} {right.within(binding + 1)}"
        is_shift = sign in "+-" and (left.type is DATE) != (right.type is DATE)
        code = _like(
            text, parts, TRUTH if binding < _SUM else DATE if is_shift else NUMBER, binding
        )
        return self._partial(code) if sign in ("/", "^") else code

    def _partial(self, code: Code) -> Code:
        return code._replace(has_gaps=code.has_gaps or self.may_be_undefined)

    def _truth(self, code: Code) -> Code:
        zero = Code("0", single=True)
        return code if code.type is TRUTH else self._compared("!=", code, zero)

    def _call(self, node: Node, parts: list[Code], levels: Sequence[str]) -> Code:
        function, parameters = function_of(node)
        name = next(name for name, each in FUNCTIONS.items() if each is function)
        given = dict(zip(parameters, parts, strict=False))
        if name == "row" and self.rows:
            return Code(f"{self.rows}.index.to_series() + 1", binding=_SUM)
        if name in ("pmin", "pmax"):
            text = _numeric(parts[-1]).text
            for part in reversed(parts[:-1]):
                text = f"np.{name[1:]}imum({_numeric(part).text}, {text})"
            return _like(text, parts, parts[0].type)
        if name == "ifelse" and not given["test"].single:
            self.needs.add("ifelse")
            test, (yes, no) = self._truth(given["test"]), self._alike(given["yes"], given["no"])
            kind = TEXT if TEXT in (yes.type, no.type) else yes.type
            code = _like(f"ifelse({test.text}, {yes.text}, {no.text})", [test, yes, no], kind)
            return code._replace(text=code.text + '.astype("boolean")') if kind is TRUTH else code
        if "x" not in given:
            raise no_equivalent(f"{name}()")
        x = given.pop("x")
        if name in ("i", "factor", "relevel"):  # the levels are set once the columns are made
            return x
        if name == "is_missing":
            return Code(f"pd.isna({x.text})", TRUTH)
        if name == "cut":
            return self._cut(x, given, levels)
        x = _numeric(x)
        if function.learn:
            return self._summary(name, x, given)
        if name in (*_DATE_PARTS, "weekday"):
            dates = f'pd.to_datetime({x.text}, unit="D").dt.round("ms").dt'
            is_named = name == "weekday"
            text = f"{dates}.day_name().str[:3]" if is_named else f"{dates}.{name}"
            return _like(text, [x], TEXT if is_named else NUMBER)
        if name == "as_numeric":
            return x._replace(type=NUMBER)
        arguments = ", ".join(each.text for each in (x, *given.values()))
        text = f"np.{_IN_NUMPY.get(name, name)}({arguments}{', 1' * (name == 'step')})"
        if "base" in given:
            text = f"(np.log({x.text}) / np.log({given['base'].text}))"
        kind = x.type if name in ("floor", "ceil", "round") else NUMBER
        return self._partial(_like(text, [x], kind))

    def _summary(self, name: str, x: Code, given: Mapping[str, Code]) -> Code:
        trained = self.trained(x)
        if name == "scale" and not given:
            return _like(
                f"({x.within(_SUM)} - {trained}.mean()) / {trained}.std()", [x], NUMBER, _PRODUCT
            )
        if name in _SUMMARIES:
            keeps_type = name in ("min", "max", "mean", "median")
            return Code(
                f"{trained}.{_SUMMARIES[name]}()", x.type if keeps_type else NUMBER, single=True
            )
        if name == "quantile":
            kind = ValueType.LIST if given["probs"].type is ValueType.LIST else x.type
            return Code(f"{trained}.quantile({given['probs'].text})", kind, single=True)
        if name == "iqr":
            return Code(f"np.ptp({trained}.quantile([0.25, 0.75]))", single=True)
        if name in ("cor", "cov"):
            other = self.trained(_numeric(given["y"]))
            return Code(f"{trained}.{'corr' if name == 'cor' else name}({other})", single=True)
        raise no_equivalent(_("{name}() with these options").format(name=name))

    def _cut(self, x: Code, given: Mapping[str, Code], levels: Sequence[str]) -> Code:
        breaks = given["breaks"]
        edges = f"np.sort({breaks.text})"
        if breaks.type is not ValueType.LIST:
            ends = f"{self.trained(x)}.min(), {self.trained(x)}.max()"
            edges = f"[-np.inf, *np.linspace({ends}, {breaks.atom} + 1)[1:-1], np.inf]"
        options = {key: given[key].text for key in ("right", "include_lowest") if key in given}
        labels = given.get("labels")
        if x.type is DATE or (labels and labels.type is not ValueType.LIST) or len(options) > 1:
            raise no_equivalent(_("{name}() with these options").format(name="cut"))
        if levels or labels:
            options["labels"] = labels.text if labels and not levels else repr([*levels])
        arguments = ", ".join([x.text, edges, *(f"{k}={v}" for k, v in options.items())])
        return Code(f"pd.cut({arguments})", TEXT, has_gaps=True, levels=tuple(levels))


def _numeric(code: Code) -> Code:
    if code.type is TEXT:
        raise no_equivalent(_("a text that stands for a number"))
    if code.type is not TRUTH:
        return code
    text = f"float({code.text})" if code.single else f"{code.atom}.astype(float)"
    return _like(text, [code], NUMBER)
