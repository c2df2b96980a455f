"""Times pandas.read_csv on a file: by default, and with correct rounding."""
import sys
import time

import pandas

for precision in (None, "round_trip"):
    started = time.perf_counter()
    pandas.read_csv(sys.argv[1], float_precision=precision)
    print(time.perf_counter() - started)
