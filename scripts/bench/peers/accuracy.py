"""Makes the accuracy benchmark's tables, and scores the peers on them. Both are kept in FOLDER.

    accuracy.py tables FOLDER    NAME.f64: ROWS runs, by column, the output last
                                 NAME.lua: the inputs and the true indices
    accuracy.py peers FOLDER     peers.txt: function, n, peer, table, error

Table k of size n is rows (k - 1) n + 1 to k n.
"""
import subprocess
import sys
import warnings
import zlib
from pathlib import Path

import numpy as np
from scipy import stats

from accuracy_functions import FUNCTIONS

ROWS = 40000
TABLES = {"earth": {300: 8, 1000: 3}, "gp": {300: 6, 1000: 2}, "chaos": {300: 6, 1000: 3}}
LAWS = {
    "uniform": lambda low, high: stats.uniform(low, high - low),
    "normal": stats.norm,
    "lognormal": lambda mean, sd: stats.lognorm(sd, scale=np.exp(mean)),
    "gumbel": stats.gumbel_r,
    "gamma": lambda shape, scale: stats.gamma(shape, scale=scale),
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "triangular": lambda low, mode, high: stats.triang((mode - low) / (high - low), low, high - low),
}


def from_unit(laws, unit):
    return np.column_stack([LAWS[law[0]](*law[1:]).ppf(u) for law, u in zip(laws, unit.T)])


def design(laws, n):
    """A, B, and A with each column from B in turn."""
    unit = stats.qmc.Sobol(2 * len(laws), seed=1, bits=50).random(n)
    a, b = from_unit(laws, unit[:, : len(laws)]), from_unit(laws, unit[:, len(laws):])
    yield from (a, b)
    for j in range(len(laws)):
        yield np.where(np.arange(len(laws)) == j, b, a)


def pick_freeze(outputs):
    """The variance, and S and T in one vector."""
    outputs = np.array(outputs)
    a, b, *mixed = outputs - outputs[:2].mean()
    variance = np.var([a, b])
    parts = [np.mean(b * (c - a)) for c in mixed] + [np.mean((a - c) ** 2) / 2 for c in mixed]
    return variance, np.array(parts) / variance


def truth(f):
    if f.factor:
        grid = (np.arange(200000) + 0.5) / 200000
        h = np.array([f.factor(j, from_unit([law], grid[:, None])[:, 0])
                      for j, law in enumerate(f.laws)])
        e, c = h.mean(axis=1) ** 2, (h**2).mean(axis=1)
        variance = c.prod() - e.prod()
        return variance, np.r_[(c - e) * e.prod() / e, (c - e) * c.prod() / c] / variance
    variance, shares = pick_freeze([np.concatenate([f(part) for part in np.split(x, 64)])
                                    for x in design(f.active, 2**18)])
    shares = np.pad(shares.clip(0).reshape(2, -1), ((0, 0), (0, f.inert))).ravel()
    return variance, shares * (1 - f.noise)


def make_tables(folder):
    for name, f in FUNCTIONS.items():
        if (folder / f"{name}.lua").exists():
            continue
        random = np.random.default_rng(zlib.crc32(name.encode()))
        variance, shares = truth(f)
        x = from_unit(f.laws, random.random((ROWS, len(f.laws))))
        y = f(x) + np.sqrt(variance * f.noise / (1 - f.noise)) * random.standard_normal(ROWS)
        np.vstack([x.T, y]).tofile(folder / f"{name}.f64")
        np.save(folder / f"{name}.npy", shares)
        declared = ", ".join(f'{{"x{j + 1}", dist.{law[0]}({", ".join(map(repr, law[1:]))})}}'
                             for j, law in enumerate(f.laws))
        first, total = (", ".join(map(str, half)) for half in shares.reshape(2, -1))
        (folder / f"{name}.lua").write_text(
            f'return {{role = "{f.role}", rows = {ROWS}, variance = {variance / (1 - f.noise)},\n'
            f"inputs = inputs{{{declared}}},\nfirst = {{{first}}},\ntotal = {{{total}}}}}\n")


def gp(f, x, y, points, folder):
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    kernel = ConstantKernel() * Matern(np.ones(x.shape[1]), nu=2.5) + WhiteKernel(1e-2, (1e-10, 1))
    low, width = x.min(axis=0), np.ptp(x, axis=0)
    fitted = GaussianProcessRegressor(kernel, normalize_y=True).fit((x - low) / width, y)
    return {"gp": pick_freeze([fitted.predict((part - low) / width) for part in points])}


def earth(f, x, y, points, folder):
    files = [folder / f"earth-{part}.f64" for part in ("runs", "points", "outputs")]
    np.column_stack([x, y]).tofile(files[0])
    np.vstack(points).tofile(files[1])
    script = Path(__file__).with_name("accuracy_earth.R")
    subprocess.run(["Rscript", script, str(x.shape[1]), *files], check=True)
    outputs = np.fromfile(files[2]).reshape(2, len(points), -1)
    return {"earth-2": pick_freeze(outputs[0]), "earth-3": pick_freeze(outputs[1])}


def chaos(f, x, y, points, folder):
    """Sparse chaos by least angle regression, on a full and on a hyperbolic basis."""
    import openturns as ot

    makers = {"uniform": ot.Uniform, "normal": ot.Normal, "lognormal": ot.LogNormal,
              "gumbel": lambda mode, scale: ot.Gumbel(scale, mode), "triangular": ot.Triangular,
              "gamma": lambda shape, scale: ot.Gamma(shape, 1 / scale),
              "weibull": lambda shape, scale: ot.WeibullMin(scale, shape)}
    marginals = [makers[law[0]](*law[1:]) for law in f.laws]
    families = [ot.StandardDistributionPolynomialFactory(marginal) for marginal in marginals]
    p, results = len(marginals), {}
    for label, rule in (("chaos-full", ot.LinearEnumerateFunction(p)),
                        ("chaos-hyperbolic", ot.HyperbolicAnisotropicEnumerateFunction(p, 0.6))):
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


def score_peers(folder):
    record = folder / "peers.txt"
    record.touch()
    done = {(name, int(n), peer.split("-")[0], int(table))
            for name, n, peer, table, _ in map(str.split, record.read_text().splitlines())}
    cases = sorted((table, n, peer.__name__, name, peer) for peer in (earth, gp, chaos)
                   for n, count in TABLES[peer.__name__].items()
                   for table in range(1, count + 1) for name in FUNCTIONS)
    for table, n, label, name, peer in cases:
        if (name, n, label, table) in done:
            continue
        f, true = FUNCTIONS[name], np.load(folder / f"{name}.npy")
        runs = np.fromfile(folder / f"{name}.f64").reshape(-1, ROWS)[:, (table - 1) * n: table * n]
        points = list(design(f.laws, 2048))
        # A peer's score is the kindest reading of its indices: as they are, less the sampling error
        # that these points make on the true function, and as shares of a noisy output's variance.
        sampling_error = pick_freeze([f(x) for x in points])[1] * (1 - f.noise) - true
        for variant, (variance, shares) in peer(f, runs[:-1].T, runs[-1], points, folder).items():
            shares = np.nan_to_num(shares) * (min(variance / runs[-1].var(), 1) if f.noise else 1)
            error = min(abs(shares - true).sum(), abs(shares - sampling_error - true).sum())
            with record.open("a") as file:
                print(name, n, variant, table, error, file=file)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    Path(sys.argv[2]).mkdir(exist_ok=True)
    {"tables": make_tables, "peers": score_peers}[sys.argv[1]](Path(sys.argv[2]))
