"""Writes a set of the accuracy benchmark's tables to FOLDER, and scores the peers on them.

    accuracy.py tables SET FOLDER    NAME.csv, truth.csv and functions.csv
    accuracy.py peers SET FOLDER     errors.csv; it goes on from where it was stopped

The sets are `tuning` and `fresh`, of random functions, and `named`.
"""
import csv
import subprocess
import sys
import tempfile
import warnings
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Iterable, Iterator

import numpy as np
from scipy import stats

import accuracy_random
from accuracy_functions import FUNCTIONS, Function

Shares = tuple[float, np.ndarray]  # the variance; then S and T in one vector
Fits = dict[str, Shares]

SETS = {"tuning": (accuracy_random.functions(1, 132), 1),  # the functions, and tables of a size
        "fresh": (accuracy_random.functions(2, 33), 3),
        "named": (FUNCTIONS, 3)}
FLOOR = 0.02
WIDEST = {"sklearn": 30, "openturns": 30}  # inputs; beyond this one fit takes minutes
LAWS = {
    "uniform": lambda low, high: stats.uniform(low, high - low),
    "normal": stats.norm,
    "lognormal": lambda mean, sd: stats.lognorm(sd, scale=np.exp(mean)),
    "gumbel": stats.gumbel_r,
    "gamma": lambda shape, scale: stats.gamma(shape, scale=scale),
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "triangular": lambda low, mode, high: stats.triang((mode - low) / (high - low), low, high - low),
}


def from_unit(laws: list[tuple], unit: np.ndarray) -> np.ndarray:
    return np.array([u if law == ("uniform", 0, 1) else LAWS[law[0]](*law[1:]).ppf(u)
                     for law, u in zip(laws, unit.T)]).T


def design(laws: list[tuple], n: int, seed: int = 1) -> Iterator[np.ndarray]:
    """A, B, and A with each column from B in turn."""
    unit = stats.qmc.Sobol(2 * len(laws), seed=seed, bits=50).random(n)
    a, b = from_unit(laws, unit[:, : len(laws)]), from_unit(laws, unit[:, len(laws):])
    yield from (a, b)
    for j in range(len(laws)):
        mixed = a.copy(order="F")
        mixed[:, j] = b[:, j]
        yield mixed


def pick_freeze(outputs: Iterable[np.ndarray]) -> Shares:
    values = np.array(list(outputs))
    a, b, *mixed = values - values[:2].mean()
    variance = np.var([a, b])
    parts = [np.mean(b * (c - a)) for c in mixed] + [np.mean((a - c) ** 2) / 2 for c in mixed]
    return variance, np.array(parts) / variance


def truth(f: Function) -> tuple[float, np.ndarray, float]:
    """The variance, the shares, and about their summed error."""
    if f.factor:
        grid = (np.arange(200000) + 0.5) / 200000
        h = np.array([f.factor(j, from_unit([law], grid[:, None])[:, 0])
                      for j, law in enumerate(f.laws)])
        e, c = h.mean(axis=1) ** 2, (h**2).mean(axis=1)
        variance = c.prod() - e.prod()
        return variance, np.r_[(c - e) * e.prod() / e, (c - e) * c.prod() / c] / variance, 0
    for n in (2**12, 2**15, 2**17):
        halves = [pick_freeze(map(f, design(f.active, n, seed))) for seed in (2, 3)]
        error = abs(halves[0][1] - halves[1][1]).sum() / 2
        if error < 0.005 or n * len(f.active) > 3e5:
            break
    shares = ((halves[0][1] + halves[1][1]) / 2).clip(0).reshape(2, -1)
    shares = np.pad(shares, ((0, 0), (0, f.inert))).ravel()
    return (halves[0][0] + halves[1][0]) / 2, shares * (1 - f.noise), error


def write(path: Path, rows: Iterable[Iterable]) -> None:
    with path.open("w", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(rows)


def read(path: Path) -> list[list[str]]:
    return list(csv.reader(path.read_text().splitlines()))[1:]


def make_tables(chosen: str, folder: Path) -> None:
    """Latin hypercubes of ten rows an input (30 to 200), and of thirty (100 to 400)."""
    functions, count = SETS[chosen]
    truths, listed = [("function", "input", "first", "total")], [("function", "family", "noise",
                                                                  "floor", "laws")]
    for name, f in functions.items():
        random, p = np.random.default_rng(zlib.crc32((chosen + name).encode())), len(f.laws)
        variance, shares, error = truth(f)
        names, rows = [f"x{j + 1}" for j in range(p)], []
        for size, n in (("small", np.clip(10 * p, 30, 200)), ("medium", np.clip(30 * p, 100, 400))):
            for table in range(1, count + 1):
                x = from_unit(f.laws, stats.qmc.LatinHypercube(p, seed=random).random(n))
                y = f(x) + np.sqrt(variance * f.noise / (1 - f.noise)) * random.standard_normal(n)
                rows += [(f"{size}-{table}", *row) for row in np.column_stack([x, y]).tolist()]
        write(folder / f"{name}.csv", [("table", *names, "y"), *rows])
        truths += zip([name] * p, names, *shares.reshape(2, -1).round(6))
        laws = ";".join(" ".join(map(str, law)) for law in f.laws)
        listed.append((name, f.role, f.noise, max(FLOOR, 2 * error), laws))
    write(folder / "truth.csv", truths)
    write(folder / "functions.csv", listed)


def botorch(f: Function, x: np.ndarray, y: np.ndarray, points: list[np.ndarray]) -> Fits:
    import torch
    from botorch import fit_gpytorch_mll
    from botorch.models import SingleTaskGP
    from botorch.models.transforms import Normalize
    from gpytorch.mlls import ExactMarginalLogLikelihood

    torch.manual_seed(1)
    fitted = SingleTaskGP(torch.tensor(x), torch.tensor(y[:, None]),
                          input_transform=Normalize(x.shape[1]))
    fit_gpytorch_mll(ExactMarginalLogLikelihood(fitted.likelihood, fitted))
    with torch.no_grad():  # the posterior mean alone, on the standardised scale
        rows, mean = fitted.train_inputs[0], fitted.mean_module.constant
        gram = fitted.covar_module(rows).to_dense() + fitted.likelihood.noise * torch.eye(len(y))
        weights = torch.linalg.solve(gram, fitted.train_targets - mean)
        outputs = [fitted.covar_module(fitted.input_transform(torch.tensor(part)), rows) @ weights
                   for part in points]
    return {"botorch": pick_freeze(y.std(ddof=1) * part.numpy() for part in outputs)}


def sklearn(f: Function, x: np.ndarray, y: np.ndarray, points: list[np.ndarray]) -> Fits:
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    kernel = ConstantKernel() * Matern(np.ones(x.shape[1]), nu=2.5) + WhiteKernel(1e-2, (1e-10, 1))
    low, width = x.min(axis=0), np.ptp(x, axis=0)
    fitted = GaussianProcessRegressor(kernel, normalize_y=True).fit((x - low) / width, y)
    return {"sklearn": pick_freeze(fitted.predict((part - low) / width) for part in points)}


def earth(f: Function, x: np.ndarray, y: np.ndarray, points: list[np.ndarray]) -> Fits:
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder) / part for part in ("runs", "points", "outputs")]
        np.column_stack([x, y]).tofile(files[0])
        np.vstack(points).tofile(files[1])
        script = Path(__file__).with_name("accuracy_earth.R")
        subprocess.run(["Rscript", script, str(x.shape[1]), *files], check=True)
        return {"earth": pick_freeze(np.fromfile(files[2]).reshape(len(points), -1))}


def openturns(f: Function, x: np.ndarray, y: np.ndarray, points: list[np.ndarray]) -> Fits:
    """Sparse chaos by least angle regression, on a full and on a hyperbolic basis."""
    import openturns as ot

    makers = {"uniform": ot.Uniform, "normal": ot.Normal, "lognormal": ot.LogNormal,
              "gumbel": lambda mode, scale: ot.Gumbel(scale, mode), "triangular": ot.Triangular,
              "gamma": lambda shape, scale: ot.Gamma(shape, 1 / scale),
              "weibull": lambda shape, scale: ot.WeibullMin(scale, shape)}
    marginals = [makers[law[0]](*law[1:]) for law in f.laws]
    families = [ot.StandardDistributionPolynomialFactory(marginal) for marginal in marginals]
    p, results = len(marginals), {}
    for label, rule in (("openturns", ot.LinearEnumerateFunction(p)),
                        ("openturns_hyperbolic", ot.HyperbolicAnisotropicEnumerateFunction(p, 0.6))):
        size, stratum = 0, 1
        while size < 700 and stratum < 60 and rule.getStrataCumulatedCardinal(stratum) < 1400:
            size, stratum = rule.getStrataCumulatedCardinal(stratum), stratum + 1
        basis = ot.OrthogonalProductPolynomialFactory(families, rule)
        selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
        algorithm = ot.FunctionalChaosAlgorithm(
            x, y[:, None], ot.JointDistribution(marginals), ot.FixedStrategy(basis, size),
            ot.LeastSquaresStrategy(selection))
        algorithm.run()
        result = algorithm.getResult()
        squares = np.array(result.getCoefficients()).ravel() ** 2
        held = np.array([list(rule(term)) for term in result.getIndices()]) > 0
        variance = max(squares[held.any(axis=1)].sum(), 1e-300)
        parts = np.r_[squares * (held.sum(axis=1) == 1) @ held, squares @ held]
        results[label] = variance, parts / variance
    return results


def score_peers(chosen: str, folder: Path) -> None:
    (functions, count), record = SETS[chosen], folder / "peers.csv"
    if not record.exists():
        write(record, [("function", "table", "peer", "error")])
    done, truths = {tuple(row[:3]) for row in read(record)}, read(folder / "truth.csv")
    for name, f in functions.items():
        true = np.array([row[2:] for row in truths if row[0] == name], float).T.ravel()
        rows, points = read(folder / f"{name}.csv"), list(design(f.laws, 1024))
        # A peer's score is the kindest reading of its indices: as they are, less the sampling error
        # that these points make on the true function, and as shares of a noisy output's variance.
        sampling_error = pick_freeze(map(f, points))[1] * (1 - f.noise) - true
        for table in dict.fromkeys(row[0] for row in rows):
            runs = np.array([row[1:] for row in rows if row[0] == table], float)
            for peer in (botorch, sklearn, openturns, earth):
                if (name, table, peer.__name__) in done or len(f.laws) > WIDEST.get(peer.__name__, 1e9):
                    continue
                for label, (variance, shares) in peer(f, runs[:, :-1], runs[:, -1], points).items():
                    explained = min(variance / runs[:, -1].var(), 1) if f.noise else 1
                    gaps = np.nan_to_num(shares) * explained - true
                    with record.open("a") as file:
                        error = min(abs(gaps).sum(), abs(gaps - sampling_error).sum())
                        print(name, table, label, error, sep=",", file=file)
    errors: dict[tuple, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for name, table, label, error in read(record):
        errors[name, table.split("-")[0]][label].append(float(error))
    labels = sorted({label for found in errors.values() for label in found})
    write(folder / "errors.csv", [("function", "size", *labels)] + [
        (*key, *(np.mean(found[label]) if found[label] else "" for label in labels))
        for key, found in errors.items()])


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    Path(sys.argv[3]).mkdir(exist_ok=True)
    {"tables": make_tables, "peers": score_peers}[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))
