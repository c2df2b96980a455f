"""scikit-learn's forest: seconds to fit, seconds to predict, and the held-out error.

Arguments: TRAIN TEST TREES MTRY
"""
import os
import sys
import time

import numpy as np
from sklearn.ensemble import RandomForestRegressor

train, test = (np.loadtxt(path, delimiter=",", skiprows=1) for path in sys.argv[1:3])
forest = RandomForestRegressor(
    n_estimators=int(sys.argv[3]),
    max_features=int(sys.argv[4]),
    min_samples_split=6,  # a node of 5 rows is not split
    n_jobs=int(os.environ["OMP_NUM_THREADS"]),
    random_state=1,
)
started = time.perf_counter()
forest.fit(train[:, :-1], train[:, -1])
fitted = time.perf_counter()
predictions = forest.predict(test[:, :-1])
predicted = time.perf_counter()
print(fitted - started, predicted - fitted, np.sqrt(np.mean((predictions - test[:, -1]) ** 2)))
