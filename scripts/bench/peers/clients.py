"""The cost of a call from Python over the shell's, and pandas' time to read a workbook.

    clients.py call EXECUTABLE TABLE    prints the median seconds of the shell, Python, and the gap
    clients.py workbook TABLE WORKBOOK  writes the workbook, and prints the seconds to read it
"""
import os
import statistics
import subprocess
import sys
import time
from pathlib import Path

import pandas

sys.path.insert(0, str(Path(__file__).resolve().parents[2] / "clients/python"))

import sobolab  # noqa: E402

PAIRS = 21


def time_calls(executable: str, path: str) -> None:
    """The quickest surrogate leaves the least noise around the gap, which is the same for any."""
    os.environ["SOBOLAB"] = executable
    frame = pandas.read_csv(path, float_precision="round_trip")
    command = [executable, "analyze", path, *"-y y --seed 1 --model mars --degree 1".split()]
    shell, python = [], []
    for _ in range(PAIRS):
        started = time.perf_counter()
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
        between = time.perf_counter()
        result = sobolab.analyze(frame, y="y", seed=1, model="mars", degree=1)
        python.append(time.perf_counter() - between)
        shell.append(between - started)
        del result  # or its report would be written while the shell is timed
    gaps = [ours - theirs for ours, theirs in zip(python, shell)]
    print(statistics.median(shell), statistics.median(python), statistics.median(gaps))


def time_workbook(path: str, workbook: str) -> None:
    pandas.read_csv(path).to_excel(workbook, index=False, engine="openpyxl")
    started = time.perf_counter()
    pandas.read_excel(workbook, engine="openpyxl")
    print(time.perf_counter() - started)


{"call": time_calls, "workbook": time_workbook}[sys.argv[1]](sys.argv[2], sys.argv[3])
