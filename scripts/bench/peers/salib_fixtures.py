"""Prints small SALib designs, their outputs and SALib's analysis of them, as JSON.

The tests keep one such printout, and the benchmark compares with a fresh one.
Usage: salib_fixtures.py [BASE_ROWS [SEED]]
"""

import json
import sys
from importlib.metadata import version

import numpy as np
from SALib.analyze import morris as morris_analysis
from SALib.analyze import sobol as sobol_analysis
from SALib.sample import morris as morris_sampler
from SALib.sample import sobol as sobol_sampler

GROUPS = ["odd", "x2", "odd", "x4"]


def problem(**changes):
    bounds = [[-3, 3], [0, 2], [10, 14], [-1, 1]]
    return {"num_vars": 4, "names": ["x1", "x2", "x3", "x4"], "bounds": bounds, **changes}


def rounded(values, digits):
    return np.vectorize(lambda value: float(f"{value:.{digits}g}"))(values)


def model(x):
    return rounded(50 + np.sin(x[:, 0]) * x[:, 2] + 4 * x[:, 1] ** 2 + 3 * x[:, 1] * x[:, 3], 8)


def listed(values):
    return [None if np.isnan(value) else float(value) for value in np.ravel(values)]


def saltelli(name, spec, rows, second, seed):
    x = rounded(sobol_sampler.sample(spec, rows, calc_second_order=second, seed=seed), 6)
    y = model(x)
    found = sobol_analysis.analyze(spec, y, calc_second_order=second, num_resamples=2)
    expected = {"first": listed(found["S1"]), "total": listed(found["ST"])}
    if second:
        expected["second"] = listed(found["S2"][np.triu_indices(len(found["S1"]), 1)])
    return {"name": name, "x": x.T.tolist(), "y": y.tolist(), "saltelli": expected}


def morris(name, spec, trajectories, levels, seed):
    x = rounded(morris_sampler.sample(spec, trajectories, num_levels=levels, seed=seed), 6)
    y = model(x)
    found = morris_analysis.analyze(spec, x, y, num_levels=levels)
    expected = {key: listed(found[key]) for key in ("mu", "mu_star", "sigma")}
    return {"name": name, "x": x.T.tolist(), "y": y.tolist(), "morris": expected}


def main(rows=8, seed=1):
    skewed = problem(dists=["unif", "triang", "logunif", "unif"])
    skewed["bounds"][1] = [0, 2, 0.2]
    cases = [
        saltelli("Saltelli, first order", problem(), rows, False, seed),
        saltelli("Saltelli, second order", problem(), rows, True, seed),
        saltelli("Saltelli, groups", problem(groups=GROUPS), rows, True, seed),
        morris("Morris, 4 levels", problem(), rows, 4, seed),
        morris("Morris, 8 levels, 4 trajectories", problem(), 4, 8, seed),
        morris("Morris, groups", problem(groups=GROUPS), rows, 6, seed),
        morris("Morris, other distributions", skewed, rows, 4, seed),
    ]
    credit = f"Made with SALib {version('SALib')} by scripts/bench/peers/salib_fixtures.py"
    print(json.dumps({"credit": credit, "cases": cases}, separators=(",", ":")))


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
