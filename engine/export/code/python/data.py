"""The part of a script that reads a table and prepares its columns."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from learnscope.engine.core.i18n import _
from learnscope.engine.data.expressions.definitions import Expression
from learnscope.engine.data.expressions.evaluation import counts_rows
from learnscope.engine.data.expressions.syntax import Node, Part
from learnscope.engine.data.tables.dates import date_in
from learnscope.engine.export.code.plan import DataFile, Table
from learnscope.engine.export.code.python.expressions import (
    DATE,
    NUMBER,
    TEXT,
    TRUTH,
    Code,
    Translator,
)
from learnscope.engine.export.code.python.source import Source, long_text, no_equivalent, number


def read(out: Source, file: DataFile, name: str) -> None:
    """Read a file into the data frame of this name."""
    out.comment(*filter(None, [file.remark]))
    if file.text:
        out.add_as_is(f"{name}_csv = {long_text(file.text)}")
    options = {
        "sheet_name": file.sheet,
        "engine": file.format == "excel" and "calamine",
        "sep": file.separator != "," and file.separator,
        "decimal": file.decimal != "." and file.decimal,
        "encoding": file.encoding != "utf-8" and file.encoding,
    }
    words = [f"StringIO({name}_csv)" if file.text else repr(file.path)]
    words += [f"{key}={value!r}" for key, value in options.items() if value]
    if file.format != "stata" and file.texts:
        words.append(f"dtype=dict.fromkeys({[*file.texts]!r}, str)")
    if file.format != "stata" and (file.texts or file.missing != ("",)):
        words.append(f"keep_default_na=False, na_values={[*file.missing]!r}")
    out.add(f"{name} = pd.read_{file.format}({', '.join(words)})")
    for column in file.dates:
        out.add(f"{name}[{column!r}] = days({name}[{column!r}])")


@dataclass
class Frame:
    """The script's data frame `data`, and what each of its `columns` holds."""

    columns: dict[str, Code] = field(default_factory=dict)

    def value(self, name: str, level: str) -> object:
        """What the column holds where Learnscope has this level."""
        kind = self.columns[name].type if name in self.columns else NUMBER
        if kind is TEXT:
            return level
        if kind is TRUTH:
            return level == "TRUE"
        held = date_in(level) if kind is DATE else float(level)
        return int(held) if held is not None and held.is_integer() else held

    def values(self, name: str, levels: Sequence[str]) -> list[object]:
        return [self.value(name, level) for level in levels]

    def translator(self, names: dict[Node, str], frame: str = "data") -> Translator:
        columns = {
            node: self.columns[name]._replace(text=f"{frame}[{name!r}]")
            for node, name in names.items()
        }
        return Translator(columns, rows=frame)


def prepare(out: Source, table: Table) -> Frame:
    """Leave the filtered rows in `data`, and any test rows among them marked by `is_test`."""
    source, frame = table.source, Frame()
    for each in source.cleaned.variables:
        kind = TEXT if each.levels is not None else DATE if each.is_date else NUMBER
        has_gaps = bool(each.missing or table.test_file)
        code = Code(f"data[{each.name!r}]", kind, has_gaps=has_gaps, levels=each.levels or ())
        frame.columns[each.name] = code
    out.section("Read the data")
    read(out, table.file, "data")
    for name, codes in table.codes.items():
        listed = ", ".join(repr(c) if isinstance(c, str) else number(c) for c in codes)
        out.add(f"data[{name!r}] = data[{name!r}].mask(data[{name!r}].isin([{listed}]))")
    if table.test_file:
        if table.where and any(counts_rows(each.tree) for each in table.derived):
            raise no_equivalent(_("row() in a filtered test table"))
        read(out, table.test_file, "test")
        out.add("data = pd.concat([data, test], ignore_index=True)")
        out.add("is_test = data.index.to_series() >= len(data) - len(test)")
    if table.derived or table.where or table.test_where:
        out.section("Prepare it")
        _derive(out, table, frame)
    return frame


def training_rows(out: Source, table: Table) -> None:
    """Leave out the rows of a test condition, where nothing is tested on them."""
    if table.test_where:
        out.add("data = data.loc[~is_test]")


def _derive(out: Source, table: Table, frame: Frame) -> None:
    preparation, test = table.source.preparation, table.test_where
    if test and table.test_file:
        raise no_equivalent(_("a test condition together with a test table"))
    first = preparation.sources([*test.columns.values()]) if test else set()

    def code_of(expression: Expression, is_split: bool) -> Code:
        name, translator = expression.name, frame.translator(expression.columns)
        if is_split:
            translator.trained = lambda code: f"{code.atom}[~is_test]"
        if name:
            result = preparation.results[name].variable
            translator.may_be_undefined = bool(result.missing)
            return translator(expression.tree, result.levels or ())
        selection = preparation.selections[expression.field]
        translator.may_be_undefined = not (selection.holds | selection.fails).all()
        return translator.condition(expression.tree)

    def add(expression: Expression, is_split: bool) -> None:
        name, code = expression.name, code_of(expression, is_split)
        result = preparation.results[name].variable
        text, kind = code.text, code.type
        if any(
            node.text.lower() == "round" and len(node.children) > 1
            for node in expression.tree.walk()
        ):
            out.comment("NumPy may round the other way at a final 5.")
        if name in table.source.made_numeric and kind in (TEXT, TRUTH):
            numbers = f'pd.to_numeric({text}, errors="coerce")'
            text, kind = numbers if kind is TEXT else f"{code.atom}.astype(float)", NUMBER
        elif kind is NUMBER and result.missing and _may_overflow(expression.tree):
            text = f"{code.atom}.where(np.isfinite)"
        out.add(f"data[{name!r}] = {text}")
        has_gaps = bool(result.missing) or (code.has_gaps and bool(table.test_file))
        frame.columns[name] = Code("", kind, has_gaps=has_gaps, levels=result.levels or ())

    for each in (e for e in table.derived if e.name in first):
        add(each, is_split=False)
    if test:
        out.add(f"is_test = {code_of(test, is_split=False).text}")
    is_split = bool(test or table.test_file)
    for each in (e for e in table.derived if e.name not in first):
        add(each, is_split)
    if table.where:
        kept = code_of(table.where, is_split)
        out.add(f"data = data[{f'{kept.atom} | is_test' if table.test_file else kept.text}]")


def _may_overflow(tree: Node) -> bool:
    return any(node.part is Part.CALL or node.text in ("/", "^", "%/%") for node in tree.walk())
