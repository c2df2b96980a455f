"""Frames as the CSV that `--verbatim` reads, and a reply's columns as a frame."""

from __future__ import annotations

import numbers
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd


def as_frame(table: Any) -> pd.DataFrame:
    """An index counts as columns if it has names."""
    frame = pd.DataFrame(table)
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    return frame.reset_index(named) if named else frame


def has_names(table: Any) -> bool:
    if isinstance(table, pd.Series):
        return table.name is not None
    return isinstance(table, (pd.DataFrame, Mapping)) or not is_numbered(pd.DataFrame(table))


def is_numbered(frame: pd.DataFrame) -> bool:
    return list(frame.columns) == list(range(frame.shape[1]))


def _word(value: Any) -> str:
    """Every digit of a number; 2 and 2.0 must be one category."""
    if isinstance(value, numbers.Number) and not isinstance(value, numbers.Integral):
        return repr(float(value)).removesuffix(".0")  # type: ignore[arg-type]
    return str(value)


def _quoted(value: Any) -> str:
    return '"' + _word(value).replace('"', '""') + '"'


def _cell(value: Any) -> str:
    if type(value) is float:
        return repr(value).removesuffix(".0")
    if pd.isna(value):
        return "NA"
    if pd.api.types.is_bool(value):
        return str(int(value))
    return _word(value) if isinstance(value, numbers.Number) else _quoted(value)


def _cells(column: pd.Series) -> list[str]:
    if column.dtype.kind == "c":
        raise TypeError(f"the column {column.name} is complex; take its modulus or its real part")
    if column.dtype.kind == "m":
        column = column.dt.total_seconds()
    if isinstance(column.dtype, pd.CategoricalDtype):
        levels = [*map(_quoted, column.cat.categories), "NA"]  # a missing value's code is -1
        return [levels[code] for code in column.cat.codes.tolist()]
    return list(map(_cell, column.tolist()))


def write(frame: pd.DataFrame, path: Path, named: bool = True) -> str:
    rows_a_piece = 1 + 1_000_000 // max(frame.shape[1], 1)
    with path.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(_quoted(name if named else "") for name in frame.columns) + "\n")
        for start in range(0, len(frame), rows_a_piece):
            piece = frame.iloc[start:start + rows_a_piece]
            columns = [_cells(column) for _, column in piece.items()]
            file.writelines(",".join(row) + "\n" for row in zip(*columns))
    return str(path)


def from_columns(columns: list[dict[str, Any]]) -> pd.DataFrame:
    lists = [[float("nan") if value is None else value for value in c["values"]] for c in columns]
    return pd.DataFrame(dict(enumerate(lists))).set_axis([c["name"] for c in columns], axis=1)


def plain(value: Any) -> Any:
    """An option's value for JSON. Numbers go as text, since JSON has no infinity."""
    if isinstance(value, Mapping):
        return {_word(key): plain(entry) for key, entry in value.items() if entry is not None}
    if pd.api.types.is_list_like(value):
        return [plain(entry) for entry in value]
    return bool(value) if pd.api.types.is_bool(value) else _word(value)
