"""SciPy's and SALib's side of scripts/bench/estimators.lua. Each task prints JSON.

Usage: estimators.py speed N A...
       estimators.py designs N SEEDS P FILE
       estimators.py estimate N SEEDS P FILE
       estimators.py analyse saltelli|morris PARAMETERS X Y
       estimators.py points N SEEDS DIMENSIONS FILE
"""

import json
import sys
import time

import numpy as np
from SALib.analyze import morris, sobol
from SALib.sample import sobol as sobol_sampler
from SALib.util import read_param_file
from scipy import stats
from scipy.stats import qmc


def unit_problem(p):
    return {"num_vars": p, "names": [f"x{j}" for j in range(p)], "bounds": [[0, 1]] * p}


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def speed(n, *a):
    n, a = int(n), np.array(a, dtype=float)[:, None]
    problem = unit_problem(len(a))

    def g(x):
        return np.prod((np.abs(4 * x - 2) + a) / (1 + a), axis=0)

    def with_scipy():
        stats.sobol_indices(func=g, n=n, dists=[stats.uniform()] * len(a))

    def with_salib():
        x = sobol_sampler.sample(problem, n, calc_second_order=False, seed=1)
        sobol.analyze(problem, g(x.T), calc_second_order=False)

    return {"scipy": min(seconds(with_scipy) for _ in range(3)), "salib": seconds(with_salib)}


def designs(n, seeds, p, path):
    """SALib's first-order designs on the unit cube, one for each seed."""
    problem = unit_problem(int(p))
    parts = [
        sobol_sampler.sample(problem, int(n), calc_second_order=False, seed=seed + 1)
        for seed in range(int(seeds))
    ]
    np.savetxt(path, np.vstack(parts), fmt="%.12f")


def estimate(n, seeds, p, path):
    """SALib's indices from the outputs of those designs."""
    outputs = np.loadtxt(path, skiprows=1).reshape(int(seeds), int(n) * (int(p) + 2))
    found = [sobol.analyze(unit_problem(int(p)), y, False, num_resamples=2) for y in outputs]
    return [{"first": s["S1"].tolist(), "total": s["ST"].tolist()} for s in found]


def analyse(design, parameters, x_path, y_path):
    problem, y = read_param_file(parameters), np.loadtxt(y_path, skiprows=1)
    if design == "morris":
        found = morris.analyze(problem, np.loadtxt(x_path), y)
        return {key: np.nan_to_num(found[key]).tolist() for key in ("mu", "mu_star", "sigma")}
    found = sobol.analyze(problem, y)
    second = found["S2"][np.triu_indices(len(found["S1"]), 1)]
    return {"first": found["S1"].tolist(), "total": found["ST"].tolist(), "second": second.tolist()}


def quality(sets):
    """Root mean square errors of two integrals that are 1, and the mean discrepancy of the first
    and the last 8 coordinates."""
    smooth, paired, discrepancy = [], [], []
    for x in sets:
        centred = x - 0.5
        smooth.append(np.prod(1 + centred / np.arange(1, x.shape[1] + 1), axis=1).mean() - 1)
        paired.append(12 * (centred[:, 1:] * centred[:, :-1]).mean())
        discrepancy.append(np.mean([qmc.discrepancy(part) for part in (x[:, :8], x[:, -8:])]))
    return [np.sqrt(np.mean(np.square(smooth))), np.sqrt(np.mean(np.square(paired))), np.mean(discrepancy)]


def points(n, seeds, dimensions, path):
    n, seeds, dimensions = int(n), int(seeds), int(dimensions)
    ours = np.memmap(path, dtype="<f8", mode="r").reshape(seeds, dimensions, n)
    return {
        "ours": quality(np.array(x.T) for x in ours),
        "scipy": quality(qmc.Sobol(dimensions, seed=seed).random(n) for seed in range(seeds)),
    }


if __name__ == "__main__":
    tasks = {task.__name__: task for task in (speed, designs, estimate, analyse, points)}
    print(json.dumps(tasks[sys.argv[1]](*sys.argv[2:]) or {}))
