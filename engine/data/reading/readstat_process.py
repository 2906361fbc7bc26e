"""A program that parses one SPSS or Stata file with pyreadstat.

The parser is C code, which a damaged file can crash and nothing can interrupt, so it gets a process
of its own. The file is standard input. The answer is a line of JSON on standard output, and then
each column's values in NumPy's format. It is run by its path, and imports nothing of Learnscope.
"""

import json
import sys
from typing import Any

import numpy as np
import pyreadstat


def parse(kind: str, encoding: str, wanted: int, rows: int, columns: int, cells: int) -> Any:
    """The first `wanted` rows. A file that declares a shape past the limits gives only that."""
    read = getattr(pyreadstat, f"read_{kind}")
    options: dict[str, Any] = {"output_format": "dict", "disable_datetime_conversion": True}
    if kind != "por":
        options |= {"user_missing": True, "encoding": encoding or None}
    file = sys.stdin.buffer
    _data, about = read(file, metadataonly=True, **options)
    height, width = about.number_rows or 0, about.number_columns
    most = min(rows, cells // max(width, 1))
    if height > most or width > columns:
        return {"shape": (height, width)}
    file.seek(0)
    # Not every file declares its rows. One too many shows that it is past the limit.
    data, about = read(file, row_limit=wanted or most + 1, **options)
    parsed = [_column(name, data.pop(name), about) for name in about.column_names]
    return {
        "shape": (len(parsed[0]["values"]) if parsed else 0, width),
        "columns": parsed,
        "encoding": about.file_encoding,
    }


def _column(name: str, cells: list[Any], about: Any) -> dict[str, Any]:
    """`values` are numbers, or else index `words`. `tags` are Stata's missing codes that occur."""
    tags = set(about.missing_user_values.get(name, ()))
    words = None
    if about.readstat_variable_types[name] == "string":
        index: dict[str, int] = {}
        values = np.array([index.setdefault(cell or "", len(index)) for cell in cells], np.int32)
        words = list(index)
    else:
        cells = [None if cell in tags else cell for cell in cells] if tags else cells
        values = np.array(cells, float)
    return {
        "name": name or "",
        "values": values,
        "words": words,
        "tags": sorted(tags),
        "format": about.original_variable_types.get(name) or "",
        "labels": list(about.variable_value_labels.get(name, {}).items()),
        "missing": [(each["lo"], each["hi"]) for each in about.missing_ranges.get(name, ())],
    }


if __name__ == "__main__":
    try:
        answer = parse(sys.argv[1], sys.argv[2], *map(int, sys.argv[3:]))
    except (pyreadstat.ReadstatError, UnicodeError) as error:
        answer = {"undecodable": isinstance(error, UnicodeError) or "encoding" in str(error)}
    arrays = [column.pop("values") for column in answer.get("columns", ())]
    print(json.dumps(answer), flush=True)
    for array in arrays:
        np.save(sys.stdout.buffer, array)
