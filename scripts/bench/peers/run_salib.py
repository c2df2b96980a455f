"""SALib's Saltelli sampling and analysis, for scripts/bench/run.lua.

  run_salib.py sample PARAMETERS BASE_ROWS SEEDS FOLDER   writes FOLDER/x1.txt, ...
  run_salib.py analyze PARAMETERS SEEDS FOLDER            reads y1.txt, ...; prints S and T a seed
"""
import sys

import numpy
from SALib.analyze import sobol as analysis
from SALib.sample import sobol as sampling
from SALib.util import read_param_file

action, parameters, *numbers, folder = sys.argv[1:]
problem = read_param_file(parameters)
for seed in range(1, int(numbers[-1]) + 1):
    if action == "sample":
        rows = sampling.sample(problem, int(numbers[0]), calc_second_order=False, seed=seed)
        numpy.savetxt(f"{folder}/x{seed}.txt", rows)
    else:
        outputs = numpy.loadtxt(f"{folder}/y{seed}.txt")
        found = analysis.analyze(problem, outputs, calc_second_order=False, seed=seed)
        print(*found["S1"], *found["ST"])
