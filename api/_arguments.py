"""From Python's values to settings."""

import os
from collections.abc import Mapping, Set
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from learnscope.engine.core.errors import InputError, errors_within
from learnscope.engine.core.i18n import _
from learnscope.engine.data.reading.pandas_frames import column_name, is_plain, read_frame
from learnscope.engine.data.source import Source
from learnscope.engine.data.table_source import TableSource

FilePath = str | os.PathLike[str]


def changes_from(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Keywords such as `model__k` as dotted keys, with values that the settings can parse."""
    changes = {}
    for keyword, value in keywords.items():
        key = keyword.replace("__", ".")
        if key == "data.table":  # only the window's grid replaces a table in place
            raise InputError(_("No such setting. Did you mean {key}?").format(key="data"), key)
        with errors_within(key):
            changes[key] = _data(key, value) if key in ("data", "data.test") else _setting(value)
            _check_not_below_estimator(keyword, keywords)
            # A result's own settings say “all columns” with an empty tuple.
            if key == "features" and changes[key] == [] and not isinstance(value, tuple):
                raise InputError(_("Name at least one column, or leave this out to use them all."))
            if key in ("target", "features"):
                _check_columns(changes[key], keywords.get("data"))
    return changes


def keyword_syntax(key: str, value: Any) -> str:
    """A setting as a keyword argument."""
    return f"{key.replace('.', '__')}={value!r}"


def file_path(path: object) -> Path:
    """The path, if it is one."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path) or not str(path):
        raise InputError(_("“{given}” is not {wanted}.").format(given=path, wanted=_("a file")))
    return Path(os.path.expanduser(os.fsdecode(path)))  # noqa: PTH111 (Path's can raise)


def _check_not_below_estimator(keyword: str, keywords: Mapping[str, Any]) -> None:
    parent = keyword
    while parent := parent.rpartition("__")[0]:
        if hasattr(keywords.get(parent), "fit"):
            message = _("Set this on the estimator itself, as with set_params({name}=…).")
            raise InputError(message.format(name=keyword.removeprefix(f"{parent}__")))


def _check_columns(names: Any, data: object) -> None:
    wanted = set(map(column_name, names if isinstance(names, list) else [names]))
    for label, column in data.items() if isinstance(data, pd.DataFrame) else ():
        if column_name(label) in wanted and not is_plain(column):
            message = _(
                "“{name}” holds complex numbers, lists or other objects, which no model takes."
            )
            raise InputError(message.format(name=column_name(label)))


def _data(key: str, data: object) -> str | Path | Source | None:
    if isinstance(data, pd.DataFrame):
        name = "DataFrame" if key == "data" else "Test DataFrame"
        return TableSource(id=name, title=name, table=read_frame(data))
    if isinstance(data, str | os.PathLike):
        path = file_path(data)
        return data if isinstance(data, str) and not data.startswith("~") else path
    if data is None:
        return None
    message = _("Give a pandas DataFrame, a file or the name of built-in data, not {kind}.")
    raise InputError(message.format(kind=type(data).__name__))


def _setting(value: Any) -> Any:
    if hasattr(value, "fit"):
        from learnscope.engine.models.external import external_model

        return external_model(value)
    if isinstance(value, np.ndarray | np.generic | pd.Index | pd.Series):
        return value.tolist()
    if isinstance(value, Set):
        return sorted(value, key=str)
    return list(map(_setting, value)) if isinstance(value, list | tuple | range) else value
