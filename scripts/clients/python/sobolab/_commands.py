"""The public functions, and the result of an analysis."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Union

import pandas as pd

from . import _frames
from ._call import Call, Error

FileName = Union[str, "os.PathLike[str]"]

_SALIB_NAMES = {"S1": "first", "ST": "total"}


class Result:
    """An analysis.

    indices: a frame with a row for each output and input
    verdict: what the rows allow one to say, in sentences
    notes:   what was left out, assumed or doubted
    details: all that `sobolab analyze --format json` gives
    """

    def __init__(self, call: Call, reply: dict[str, Any]) -> None:
        self._call = call
        self._text: str = reply["text"]
        self.indices: pd.DataFrame = _frames.from_columns(reply["columns"])
        self.details: dict[str, Any] = json.loads(reply["json"])
        self.verdict: list[str] = reply["verdict"]
        self.notes: list[str] = reply["remarks"]

    def predict(self, rows: Any, **options: Any) -> pd.DataFrame:
        """The rows, then NAME, NAME_lo and NAME_hi for each output, and `outside`."""
        return predict(self, rows, **options)

    def report(self, path: FileName) -> None:
        """Writes a page with the results and their figures."""
        Path(path).write_bytes(self._call.file("report.html"))

    def save(self, path: FileName) -> None:
        """Writes the fit, for `predict` here or in the shell."""
        Path(path).write_bytes(self._call.file("fit.json"))

    def __getitem__(self, key: str) -> Any:
        """SALib's names for one output: S1, ST, mu_star and so on, each with its _conf, a
        half-width; S2, which is NaN for a pair that is not listed; and names."""
        outputs = self.details["outputs"]
        if len(outputs) > 1:
            raise KeyError(f"{key} is for one output, and there are several; use .indices")
        names = self.indices["input"].tolist()
        if key == "names":
            return names
        if key == "S2":
            second = pd.DataFrame(float("nan"), index=names, columns=names)
            for pair in outputs[0]["pairs"] or []:
                second.at[tuple(sorted(pair["names"], key=names.index))] = pair["second"]
            return second.to_numpy()
        stem = key.removesuffix("_conf")
        column = _SALIB_NAMES.get(stem, stem)
        if stem == key:
            return self.indices[column].to_numpy()
        return (self.indices[column + "_hi"] - self.indices[column + "_lo"]).to_numpy() / 2

    def __repr__(self) -> str:
        return self._text

    def _repr_html_(self) -> str:
        return self._call.file("notebook.html").decode()


def _is_path(table: Any) -> bool:
    return isinstance(table, (str, os.PathLike))


def _is_problem(value: Any) -> bool:
    return isinstance(value, Mapping) and "names" in value and "bounds" in value


def _declared(inputs: Any) -> Any:
    """SALib keeps its samples and results in the problem too."""
    if not _is_problem(inputs):
        return inputs
    return {key: inputs.get(key) for key in ("names", "bounds", "dists", "groups")}


def _send(call: Call, name: str, table: Any, options: dict[str, Any]) -> str:
    """The path of a table, which is written first unless it is a file already."""
    if _is_path(table):
        return os.fsdecode(table) if table != "-" else "./-"
    frame = _frames.as_frame(table)
    options["verbatim"] = True
    by_position = options.get("inputs") is not None and _frames.is_numbered(frame)
    return _frames.write(frame, call.folder / name, _frames.has_names(table) and not by_position)


def analyze(*tables: Any, **options: Any) -> Result:
    """Estimates each input's share of the variance of an output, with intervals.

        analyze(frame, y="stress")
        analyze(X, Y)
        analyze(problem, X, Y)

    A table is a frame, an array, or the name of a file. A SALib problem may stand anywhere among
    them, or be given as `inputs`, as may the name of a parameter file. The other options are those
    of `sobolab analyze`, such as x=["a", "b"], above=3, what_if={"load": (8, 10)} or seed=1.

    Raises Question where the table can be read in several ways, and Error for any other refusal.
    """
    runs = [table for table in tables if not _is_problem(table)]
    options["inputs"] = _declared(next(filter(_is_problem, tables), options.get("inputs")))
    if options.get("outputs") is not None:
        runs.append(options["outputs"])
    if not isinstance(options.get("y"), (str, list, tuple, pd.Index)) and hasattr(
            options.get("y"), "__len__"):
        runs.append(options.pop("y"))
    if len(runs) not in (1, 2) or len({_is_path(table) for table in runs}) > 1:
        raise TypeError("analyze takes a table, or one of inputs and one of outputs; "
                        "both must be files, or neither")
    if len(runs) == 1 and not _is_path(runs[0]) and _frames.as_frame(runs[0]).shape[1] == 1:
        raise Error("analyze needs the inputs as well as the output: analyze(problem, X, Y)")
    call = Call()
    path = _send(call, "the table", runs[0], options)
    if len(runs) == 2:
        options["outputs"] = _send(call, "the table of outputs", runs[1], options)
    return Result(call, call.ask("analyze", [path], options))


def predict(fit: Result | FileName, rows: Any, **options: Any) -> pd.DataFrame:
    """What new runs would give, from a result or its saved file; see Result.predict."""
    call = Call()
    if isinstance(fit, Result):
        fit.save(call.folder / "the fit")
        fit = call.folder / "the fit"
    reply = call.ask("predict", [os.fspath(fit), _send(call, "the table", rows, options)], options)
    found = _frames.from_columns(reply["columns"])
    if _is_path(rows):
        return found
    given = _frames.as_frame(rows)
    width = given.shape[1]
    own = given.set_axis(found.columns[:width], axis=1)
    return pd.concat([own, found.iloc[:, width:].set_axis(given.index, axis=0)], axis=1)


def sample(inputs: Any, n: int, **options: Any) -> pd.DataFrame:
    """A design of n runs in all, for a SALib problem or the name of a file of inputs.

    The options are those of `sobolab sample`, such as design="lhs" or seed=1. With `extend`, a
    table of earlier runs, its rows come first.
    """
    call = Call()
    old = options.get("extend")
    options.update(inputs=_declared(inputs), n=n)
    if old is not None:
        options["extend"] = _send(call, "the table", old, options)
    found = _frames.from_columns(call.ask("sample", [], options)["columns"])
    if old is None or _is_path(old):
        return found
    given = _frames.as_frame(old).set_axis(found.columns, axis=1)
    new = found.iloc[len(given):].dropna(axis=1, how="all")
    return pd.concat([given, new], ignore_index=True)
