"""Sobolab's other measures and rare events, beside SALib and OpenTURNS.

    questions.py truth               the probabilities of reliability.lua, by importance sampling
    questions.py subset              the runs that subset sampling needs on those cases
    questions.py measures SOBOLAB    delta, PAWN and PRCC from the same 500 rows
"""

import json
import subprocess
import sys
import tempfile
from collections.abc import Callable

import numpy as np
import openturns as ot
from numpy.typing import NDArray
from SALib.analyze import delta, pawn
from scipy import stats

Values = NDArray[np.float64]
Function = Callable[[Values], Values]
ROWS = 500


def branches(k: float) -> Function:
    def margin(z: Values) -> Values:
        along, across = (z[:, 0] + z[:, 1]) / 2**0.5, z[:, 0] - z[:, 1]
        return -np.minimum(3 + 0.1 * across**2 - abs(along), k / 2**0.5 - abs(across))

    return margin


def oscillator(z: Values) -> Values:
    m, c1, c2, r, t, force = ([1, 1, 0.1, 0.5, 1, 0.6] + z * [0.05, 0.1, 0.01, 0.05, 0.2, 0.1]).T
    w = np.sqrt((c1 + c2) / m)
    return abs(2 * force / (m * w * w) * np.sin(w * t / 2)) - 3 * r


def flood(z: Values) -> Values:
    u = stats.norm.cdf(z).T
    flow, friction = stats.gumbel_r(1013, 558), stats.norm(30, 8)
    q = flow.ppf(flow.cdf(500) + u[0] * (flow.cdf(3000) - flow.cdf(500)))
    ks = friction.ppf(friction.cdf(15) + u[1] * friction.sf(15))
    ends = {2: (49, 2), 3: (54, 2), 5: (55, 1), 6: (4990, 20), 7: (295, 10)}
    zv, zm, cb, length, width = (stats.triang.ppf(u[j], 0.5, *end) for j, end in ends.items())
    return zv + (q / (width * ks * np.sqrt((zm - zv) / length))) ** 0.6 - (7 + 2 * u[4]) - cb


# Each is a function of normal scores, their number, and the threshold.
CASES: dict[str, tuple[Function, int, float]] = {
    "four-branch, k = 6": (branches(6), 2, 0),
    "four-branch, k = 7": (branches(7), 2, 0),
    "four-branch, rare": (branches(7), 2, 1),
    "oscillator": (oscillator, 6, -0.17),
    "oscillator, rare": (oscillator, 6, 0),
    "flood": (flood, 8, -7.25),
    "flood, rare": (flood, 8, -5.8),
}


def true_probability(f: Function, count: int, threshold: float) -> tuple[float, float]:
    """From wider normals about the event's own mean; with its relative standard error."""
    rng, centre, stretch = np.random.default_rng(1), np.zeros(count), 1.8
    for size in (200_000, 2_000_000):
        e = rng.normal(size=(size, count))
        z = centre + stretch * e
        ratio = stretch**count * np.exp(((e**2).sum(1) - (z**2).sum(1)) / 2)
        weights = ratio * (f(z) > threshold)
        centre, stretch = weights @ z / weights.sum(), 1.8 if count == 2 else 1.1
    return weights.mean(), weights.std() / weights.mean() / size**0.5


def subset_runs(f: Function, count: int, threshold: float) -> tuple[int, float]:
    """The fewest runs, doubling, with which the median of 9 errors is within 10%."""
    truth, _ = true_probability(f, count, threshold)
    model = ot.PythonFunction(count, 1, func_sample=lambda z: f(np.asarray(z))[:, None])
    output = ot.CompositeRandomVector(model, ot.RandomVector(ot.Normal(count)))
    size = 250
    while True:
        errors, runs = [], []
        for seed in range(9):
            ot.RandomGenerator.SetSeed(seed)
            method = ot.SubsetSampling(ot.ThresholdEvent(output, ot.Greater(), threshold))
            method.setMaximumOuterSampling(10)
            method.setBlockSize(size // 10)
            try:
                method.run()
            except TypeError:  # its estimate of its own variance can fall below 0
                continue
            errors.append(abs(method.getResult().getProbabilityEstimate() / truth - 1))
            runs.append(size * method.getStepsNumber())
        if len(errors) > 4 and np.median(errors) <= 0.1:
            return int(np.median(runs)), float(np.median(errors))
        size *= 2


def random_function(seed: int) -> tuple[Function, int]:
    """Main effects, a product and a ridge, on the unit cube."""
    rng = np.random.default_rng(seed)
    count = int(rng.integers(3, 8))
    sizes = rng.normal(size=count) / np.arange(1, count + 1)
    rates, phases = rng.uniform(1, 5, count), rng.uniform(0, 6, count)
    ridge = rng.normal(size=count)

    def f(x: Values) -> Values:
        y = np.sin(rates * x + phases) @ sizes + x[:, 0] * x[:, 1] + np.tanh((x - 0.5) @ ridge) / 2
        return np.exp(y) if seed % 3 == 0 else y

    return f, count


def true_measures(f: Function, count: int) -> tuple[Values, Values]:
    """Histograms of 65,536 points at each of 40 values of an input, or in each of its tenths."""
    x = stats.qmc.Sobol(count, seed=1).random_base2(16)
    edges = np.quantile(f(x), np.linspace(0, 1, 65)[1:-1])
    deltas, pawns = [], []
    for j in range(count):

        def shares(values: Values | float) -> Values:
            moved = x.copy()
            moved[:, j] = values
            return np.bincount(np.searchsorted(edges, f(moved)), minlength=64) / len(x)

        at_values = np.array([shares((k + 0.5) / 40) for k in range(40)])
        deltas.append(abs(at_values - at_values.mean(0)).sum(1).mean() / 2)
        in_tenths = np.array([shares((k + x[:, j]) / 10) for k in range(10)])
        pawns.append(np.median(abs((in_tenths - in_tenths.mean(0)).cumsum(1)).max(1)))
    return np.array(deltas), np.array(pawns)


def compare_measures(sobolab: str, seeds: range) -> None:
    errors, prcc_gap = [], 0.0
    for seed in seeds:
        f, count = random_function(seed)
        x = np.random.default_rng(seed).random((ROWS, count))
        y, names = f(x), [f"x{j + 1}" for j in range(count)]
        with tempfile.TemporaryDirectory() as folder:
            table, declared = f"{folder}/runs.csv", f"{folder}/inputs.txt"
            header = ",".join(names) + ",y"
            np.savetxt(table, np.c_[x, y], delimiter=",", header=header, comments="")
            np.savetxt(declared, [f"{name} 0 1" for name in names], fmt="%s")
            words = [sobolab, "analyze", table, "-y", "y", "--measures", "delta,pawn,prcc"]
            words += ["--seed=1", "--threads=1", "--format=json"]
            ours = [
                json.loads(subprocess.check_output(words + more))["outputs"][0]["inputs"]
                for more in (["--inputs", declared], [])
            ]
        problem = {"num_vars": count, "names": names, "bounds": [[0, 1]] * count}
        theirs = delta.analyze(problem, x, y, num_resamples=20, seed=1)
        peers = theirs.get("delta", theirs.get("delta_raw")), pawn.analyze(problem, x, y)["median"]
        row = []
        for key, truth, peer in zip(("delta", "pawn"), true_measures(f, count), peers):
            estimates = [[own[key] for own in found] for found in ours] + [peer]
            row += [abs(np.array(estimate) - truth).mean() for estimate in estimates]
        errors.append(row)
        prcc = ot.CorrelationAnalysis(ot.Sample(x), ot.Sample(y[:, None])).computePRCC()
        prcc_gap = max(prcc_gap, *(abs(own["prcc"] - r) for own, r in zip(ours[0], prcc)))
    for key, means in zip(("delta", "PAWN"), np.mean(errors, 0).reshape(2, 3)):
        print("{}: mean error {:.4f} declared, {:.4f} undeclared, SALib {:.4f}".format(key, *means))
    print(f"PRCC: at most {prcc_gap:.1e} from OpenTURNS")


if __name__ == "__main__":
    if sys.argv[1] == "measures":
        first, last = map(int, sys.argv[3:5] or (101, 108))
        compare_measures(sys.argv[2], range(first, last + 1))
    else:
        for name, case in CASES.items():
            print(name, *(true_probability if sys.argv[1] == "truth" else subset_runs)(*case))
