"""OpenTURNS' sparse chaos on bases of several sizes: a line of seconds and held-out error for each.

Arguments: FITTED HELD_OUT SIZE...; the last column of each table is the output.
"""
import sys
import time

import numpy as np
import openturns as ot

fitted, held = (np.loadtxt(path, delimiter=",", skiprows=1) for path in sys.argv[1:3])
x, y, p = fitted[:, :-1], fitted[:, -1:], fitted.shape[1] - 1
cube = ot.JointDistribution([ot.Uniform(0, 1)] * p)
basis = ot.OrthogonalProductPolynomialFactory(
    [ot.LegendreFactory()] * p, ot.HyperbolicAnisotropicEnumerateFunction(p, 0.6))
selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())

for size in map(int, sys.argv[3:]):
    times: list[float] = []
    while sum(times) < 0.3:
        started = time.perf_counter()
        algorithm = ot.FunctionalChaosAlgorithm(
            x, y, cube, ot.FixedStrategy(basis, size), ot.LeastSquaresStrategy(selection))
        algorithm.run()
        times.append(time.perf_counter() - started)
    misses = np.array(algorithm.getResult().getMetaModel()(held[:, :-1])).ravel() - held[:, -1]
    print(np.median(times), (misses**2).mean() / held[:, -1].var())
