"""Prints the seconds that a peer takes for one feature, on a table whose last column is the output.

Arguments: FEATURE FILE [ROWS of a design]
"""
import os
import sys
import time
import warnings
from collections.abc import Callable

import numpy as np
import pandas

warnings.simplefilter("ignore")
feature, path = sys.argv[1:3]
frame = pandas.read_csv(path)
for name in frame.select_dtypes(exclude="number"):
    frame[name] = pandas.factorize(frame[name])[0]
x, y = frame.to_numpy(float)[:, :-1], frame.to_numpy(float)[:, -1]
p, rows = x.shape[1], int(sys.argv[3]) if len(sys.argv) > 3 else 0


def function(u):
    """The model of the sampling features, on the unit cube."""
    return np.sqrt(1 + u.sum(axis=1)) + np.sin(3 * u[:, 0] * u[:, 1])


def read():
    return lambda: pandas.read_csv(path)


def forest():
    from sklearn.ensemble import RandomForestRegressor

    model = RandomForestRegressor(rows, max_features=max(p // 3, 1), min_samples_split=6,
                                  n_jobs=int(os.environ["OMP_NUM_THREADS"]))
    return lambda: model.fit(x, y).predict(x)


def gp():
    from sklearn.gaussian_process import GaussianProcessRegressor
    from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

    kernel = ConstantKernel() * Matern(np.ones(p), nu=2.5) + WhiteKernel(1e-2, (1e-10, 1))
    scaled = (x - x.min(axis=0)) / np.ptp(x, axis=0)
    return lambda: GaussianProcessRegressor(kernel, normalize_y=True).fit(scaled, y)


def chaos():
    import openturns as ot

    marginals = [ot.Uniform(column.min(), column.max()) for column in x.T]
    rule = ot.HyperbolicAnisotropicEnumerateFunction(p, 0.6)
    basis = ot.OrthogonalProductPolynomialFactory([ot.LegendreFactory()] * p, rule)
    selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
    size = ot.FixedStrategy(basis, max(min(len(y), 500), p + 1))
    return lambda: ot.FunctionalChaosAlgorithm(
        x, y[:, None], ot.JointDistribution(marginals), size, ot.LeastSquaresStrategy(selection)).run()


def boosting() -> Callable[[], object]:
    """What a user of scikit-learn would do: five folds, a fit, and permutation importance."""
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.inspection import permutation_importance
    from sklearn.model_selection import cross_val_score

    def analyse() -> object:
        cross_val_score(HistGradientBoostingRegressor(), x, y, cv=5)
        return permutation_importance(HistGradientBoostingRegressor().fit(x, y), x, y)

    return analyse


def first_order():
    from SALib.analyze import rbd_fast

    problem = {"num_vars": p, "names": list(frame.columns[:-1]), "bounds": [[0, 1]] * p}
    return lambda: rbd_fast.analyze(problem, x, y, M=min(10, len(y) // 8), num_resamples=2)


def sobol():
    from scipy import stats

    return lambda: stats.sobol_indices(func=lambda u: function(u.T), n=rows, dists=[stats.uniform()] * p)


def morris():
    from SALib.analyze import morris as analysis
    from SALib.sample import morris as design

    def screen():
        problem = {"num_vars": p, "names": list(frame.columns[:-1]), "bounds": [[0, 1]] * p}
        points = design.sample(problem, rows)
        analysis.analyze(problem, points, function(points))

    return screen


def points():
    from scipy import stats

    return lambda: stats.qmc.Sobol(p).random(rows)


work, times = globals()[feature](), []
while sum(times) < 0.3:
    started = time.perf_counter()
    work()
    times.append(time.perf_counter() - started)
print(np.median(times))
