"""Which inputs drive an output, and how sure is that? Data frames for the sobolab program.

    result = sobolab.analyze(frame, y="stress")
    result.indices

Each function takes the options of its command, with underscores for dashes: see
`sobolab analyze --help`. An option that may repeat takes a list, and NAME=VALUE is a dictionary.
"""

from ._call import Error, Question
from ._commands import Result, analyze, predict, sample

__all__ = ["Error", "Question", "Result", "analyze", "predict", "sample"]
