"""Running `sobolab call`."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import tempfile
import warnings
import weakref
from pathlib import Path
from typing import Any

from . import _frames

_HOW_TO_INSTALL = (
    "Build it from Sobolab's source with `autoreconf -i && ./configure && make && sudo make "
    "install`, or set the environment variable SOBOLAB to its path, or to a checkout's scripts/run."
)


class Error(Exception):
    """The program refused the call, or could not answer it."""


class Question(Error):
    """The table can be read in several ways. Each of `answers` holds the arguments for one."""

    answers: list[dict[str, str]]


def _program() -> str:
    name = os.environ.get("SOBOLAB") or "sobolab"
    path = shutil.which(name)
    if path is None:
        raise Error(f"This package needs the program {name}, which is not found. {_HOW_TO_INSTALL}")
    return path


def _clean_up(owner: int, folder: Path, started: list[subprocess.Popen[bytes]]) -> None:
    if os.getpid() == owner:  # and not a forked worker
        for process in started:
            process.kill()
            process.wait()
        shutil.rmtree(folder, ignore_errors=True)


class Call:
    """One request, with its scratch folder. The program replies first and then writes its other
    files, so that a caller who wants only the indices does not wait for a report."""

    def __init__(self) -> None:
        self.folder = Path(tempfile.mkdtemp(prefix="sobolab-"))
        self._started: list[subprocess.Popen[bytes]] = []
        self._files: dict[str, bytes] = {}
        self.close = weakref.finalize(self, _clean_up, os.getpid(), self.folder, self._started)

    def ask(self, command: str, operands: list[str], options: dict[str, Any]) -> dict[str, Any]:
        request = {"command": command, "operands": operands, "folder": str(self.folder)}
        try:
            reply = self._exchange(json.dumps({**request, "options": _frames.plain(options)}))
        except BaseException:
            self.close()
            raise
        for note in reply.get("notes", []):
            warnings.warn(note, stacklevel=3)
        return reply

    def _exchange(self, request: str) -> dict[str, Any]:
        (self.folder / "request").write_text(request, encoding="utf-8")
        with open(self.folder / "request", "rb") as given, open(self.folder / "log", "wb") as log:
            # In a session of its own, so that a later Ctrl-C does not cut its files short.
            process = subprocess.Popen([_program(), "call"], stdin=given, stdout=subprocess.PIPE,
                                       stderr=log, start_new_session=True)
        self._started.append(process)
        assert process.stdout
        with process.stdout:
            line = process.stdout.readline()
        log_text = (self.folder / "log").read_text(encoding="utf-8", errors="replace").strip()
        if not line.endswith(b"\n"):
            raise Error(f"sobolab, which must be 0.2.0 or later, ended with status "
                        f"{process.wait()} and no reply. {log_text}")
        reply: dict[str, Any] = json.loads(line)
        if "answers" in reply:
            question = Question(reply["error"])
            question.answers = reply["answers"]
            raise question
        if "error" in reply:
            raise Error(reply["error"])
        if log_text:
            reply["notes"] = [*reply.get("notes", []), log_text]
        return reply

    def _collect(self) -> None:
        if self._started and not self._files:
            self._started[0].wait()
            written = [*self.folder.glob("*.html*"), *self.folder.glob("fit.json*")]
            self._files = {path.name: path.read_bytes() for path in written}
            self.close()

    def file(self, name: str) -> bytes:
        self._collect()
        if name not in self._files:
            raise Error(self._files.get(name + ".error", b"sobolab was stopped early").decode())
        return self._files[name]

    def __getstate__(self) -> dict[str, Any]:
        self._collect()
        return {"_files": self._files, "_started": []}
