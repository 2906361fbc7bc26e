"""A table as CSV, XLSX, Markdown or LaTeX. Text stays text in each of them.

Formats for programs keep every digit; those for pages are rounded as on screen.
"""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from engine.arrays import Floats
from engine.data.table import number_text
from engine.errors import InputError
from engine.formatting import is_text, readable_rows
from engine.i18n import _
from engine.results import Axis, Cell, Column, Plot, Table

_SHEET_ROWS = 1_048_575
_TEX = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "]": "{]}"}
    | {"*": "{*}", "\n": " ", "\r": " ", "²": "$^2$", "³": "$^3$", "−": "$-$"}
    | {"σ": r"$\sigma$", "ε": r"$\varepsilon$", "κ": r"$\kappa$", "±": r"$\pm$", "×": r"$\times$"}
    | {digit: f"$_{number}$" for number, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")}
)


def numbers_of(plot: Plot) -> Table:
    """Everything that a plot draws, one row for each point."""
    if plot.numbers is not None:
        return plot.numbers
    series = [
        {
            **({"panel": facet.title} if plot.facets else {}),
            "series": mark.label or mark.key,
            **numbers,
        }
        for facet in plot.panels
        for mark in facet.marks
        if (numbers := mark.numbers())
    ]
    axes = {"x": plot.x, "y": plot.y}
    cells: dict[str, list[Cell]] = {name: [] for each in series for name in each}
    for each in series:
        length = max((len(v) for v in each.values() if isinstance(v, np.ndarray)), default=1)
        for name, values in cells.items():
            value = each.get(name, "")
            if name in axes and axes[name].ticks and isinstance(value, np.ndarray):
                value = _nearest_tick(axes[name], value)
            values += value.tolist() if isinstance(value, np.ndarray) else [value] * length
    labels = {name: axis.label or name for name, axis in axes.items()}
    columns = [Column(name, labels.get(name, name), values, 6) for name, values in cells.items()]
    return Table(plot.key, plot.title, columns)


def _nearest_tick(axis: Axis, x: Floats) -> NDArray[np.str_]:
    positions, texts = map(np.array, zip(*axis.ticks, strict=True))
    return texts[np.searchsorted((positions[1:] + positions[:-1]) / 2, x)]


def delimited(table: Table, separator: str, decimal_point: str = ".") -> str:
    text = io.StringIO()
    rows = ([_for_spreadsheet(cell, decimal_point) for cell in row] for row in _with_header(table))
    csv.writer(text, delimiter=separator).writerows(rows)
    return text.getvalue()


def _with_header(table: Table) -> Iterator[tuple[Cell, ...]]:
    yield tuple(column.label for column in table.columns)
    yield from table.rows()


def _for_spreadsheet(cell: Cell, decimal_point: str) -> Cell:
    if isinstance(cell, str):
        runs_as_formula = re.match(r"\s*[=+\-@]", cell) and not re.fullmatch(r"[+-]?[\d.]*", cell)
        return f"'{cell}" if runs_as_formula else cell
    return number_text(cell).replace(".", decimal_point) if isinstance(cell, float) else cell


def _csv(table: Table) -> bytes:
    # Excel reads UTF-8 only with the byte-order mark.
    return delimited(table, ",").encode("utf-8-sig")


def _xlsx(table: Table) -> bytes:
    import xlsxwriter

    if len(table) > _SHEET_ROWS:
        message = _("A worksheet holds {most:,} rows, and this table has {rows:,}. Use CSV.")
        raise InputError(message.format(most=_SHEET_ROWS, rows=len(table)))
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True}) as book:
        book.set_properties({"title": table.title})
        sheet, bold = book.add_worksheet(), book.add_format({"bold": True})
        sheet.freeze_panes(1, 0)
        for number, column in enumerate(table.columns):
            sheet.set_column(number, number, max(len(column.label) + 2, 12))
        for row, cells in enumerate(_with_header(table)):
            for number, cell in enumerate(cells):
                if cell is not None and cell != "":
                    write = sheet.write_string if isinstance(cell, str) else sheet.write_number
                    write(row, number, cell, None if row else bold)
    return content.getvalue()


def _markdown(table: Table) -> bytes:
    def plain(text: str) -> str:
        return re.sub(r"([\\`*_\[\]<>|&~$])", r"\\\1", " ".join(text.splitlines()))

    header = [plain(column.label) for column in table.columns]
    rule = [":--" if is_text(column) else "--:" for column in table.columns]
    rows = [header, rule, *(list(map(plain, row)) for row in readable_rows(table))]
    lines = [f"**{plain(table.title)}**", "", *(f"| {' | '.join(row)} |" for row in rows)]
    return "\n".join([*lines, ""]).encode()


def _latex(table: Table) -> bytes:
    def line(cells: Iterable[str]) -> str:
        escaped = (re.sub(r"^-(?=\d)", "−", cell).translate(_TEX) for cell in cells)
        return f"    {' & '.join(escaped)} \\\\"

    lines = [
        r"% Needs \usepackage{booktabs}",
        r"\begin{table}",
        r"  \centering",
        rf"  \caption{{{table.title.translate(_TEX)}}}",
        rf"  \begin{{tabular}}{{{''.join('l' if is_text(c) else 'r' for c in table.columns)}}}",
        r"    \toprule",
        line(column.label for column in table.columns),
        r"    \midrule",
        *map(line, readable_rows(table)),
        r"    \bottomrule",
        r"  \end{tabular}",
        r"\end{table}",
    ]
    return "\n".join([*lines, ""]).encode()


WRITERS: dict[str, Callable[[Table], bytes]] = {
    "csv": _csv,
    "xlsx": _xlsx,
    "md": _markdown,
    "tex": _latex,
}
