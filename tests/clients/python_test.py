"""The Python package, against the program that SOBOLAB names."""

import gc
import json
import os
import pickle
import re
import subprocess
import tempfile
import unittest
from pathlib import Path
from unittest import mock

import numpy as np
import pandas as pd

import sobolab

QUICK = {"model": "chaos", "degree": 1, "seed": 1}
PROBLEM = {"num_vars": 3, "names": ["a", "b", "c"], "bounds": np.array([[0, 1]] * 3)}


def shell(*words):
    return subprocess.run([os.environ["SOBOLAB"], *map(str, words)], check=True,
                          capture_output=True, encoding="utf-8").stdout


def linear_runs(count=60):
    runs = pd.DataFrame(np.random.default_rng(1).random((count, 3)), columns=list("abc"))
    return runs.assign(stress=3 * runs.a + 2 * runs.b + runs.c)


class Tests(unittest.TestCase):
    def setUp(self):
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def test_options_of_each_shape_give_the_shells_result_to_the_last_digit(self):
        runs, path = linear_runs(), self.folder / "runs.csv"
        runs.to_csv(path, index=False)
        result = sobolab.analyze(
            runs, y="stress", x=["a", "b", "c"], above=3.1, dependent=False, level=None,
            what_if={"a": (0.25, np.inf), "b": 0.1}, measures=["delta", "prcc"], **QUICK)
        printed = shell("analyze", path, *"""-y stress -x a,b,c --above 3.1 --dependent no
            --what-if a=0.25: --what-if b=0.1 --measures delta,prcc --model chaos --degree 1
            --seed 1 --format json""".split())
        self.assertEqual(result.details, json.loads(printed))
        output = result.details["outputs"][0]
        for field in ("first_lo", "total", "delta", "status"):
            self.assertEqual(list(result.indices[field]), [i[field] for i in output["inputs"]])
        self.assertEqual(result.verdict, output["verdict"])
        grouped = sobolab.analyze(path, groups={"ab": ["a", "b"]}, **QUICK)
        self.assertEqual(list(grouped.indices.input), ["ab", "c"])

    def test_names_categories_and_missing_values_survive(self):
        levels = ["NA", "007", "7", ' a,"b"\n', "Total", "total.", "=1", "#N/A", "é\xa0", ""]
        random = np.random.default_rng(2)
        codes = np.arange(80) % len(levels)
        runs = pd.DataFrame({
            " two  spaces": random.random(80),
            "a,b:c": np.array(levels)[random.permutation(codes)],
            3: pd.Categorical(random.choice([1, 2.5], 80)),
            "<b>": pd.array(random.random(80) > 0.5, dtype="boolean"),
        }, index=range(100, 180))
        effects = runs["a,b:c"].map(levels.index) + runs[3].astype(float) + runs["<b>"].astype(int)
        truth = runs[" two  spaces"] + effects
        runs["-y"] = truth.astype("Float64").mask(runs.index == 105)
        result = sobolab.analyze(runs, y="-y", **QUICK)
        self.assertEqual(list(result.indices.input), [" two  spaces", "a,b:c", "3", "<b>"])
        self.assertEqual(result.details["dropped"], 1)
        rows = runs.drop(columns="-y")
        rows.loc[101] = None
        with self.assertWarnsRegex(UserWarning, "No prediction for 1 row"):
            found = result.predict(rows)
        np.testing.assert_allclose(found["-y"], truth.mask(rows.index == 101), atol=1e-6)
        pd.testing.assert_series_equal(found["a,b:c"], rows["a,b:c"])
        page = result._repr_html_()
        self.assertIn("&lt;b&gt;", page)
        self.assertNotIn("<b>", page)
        self.assertIn('src="data:image/svg+xml,%3C', page)

    def test_a_salib_script(self):
        X = sobolab.sample(PROBLEM, 64, seed=1).to_numpy()
        Y = 3 * X[:, 0] + X[:, 1] * X[:, 2]
        result = sobolab.analyze(PROBLEM, X, Y, model="chaos", seed=1)
        self.assertEqual(result["names"], ["a", "b", "c"])
        np.testing.assert_allclose(result["S1"], np.array([108, 3, 3]) / 115, atol=1e-4)
        np.testing.assert_allclose(result["ST"], np.array([108, 4, 4]) / 115, atol=1e-4)
        self.assertAlmostEqual(result["S2"][1, 2], 1 / 115, 4)
        self.assertTrue(np.all((result["S1_conf"] >= 0) & (result["S1_conf"] < 0.01)))
        np.testing.assert_allclose(result.predict(X[:3])["y"], Y[:3], atol=1e-6)
        self.assertEqual(sobolab.analyze(X, y=Y, **QUICK)["names"], ["x1", "x2", "x3"])
        with self.assertRaisesRegex(sobolab.Error, "needs the inputs as well"):
            sobolab.analyze(PROBLEM, Y)

    def test_a_result_without_a_surrogate(self):
        X = sobolab.sample(PROBLEM, 40, design="morris").to_numpy()
        result = sobolab.analyze(PROBLEM, X, X @ [3, -2, 1])
        np.testing.assert_allclose(result["mu_star"], [3, 2, 1])
        with self.assertRaisesRegex(sobolab.Error, "no surrogate"):
            result.predict(X)

    def test_a_design_has_the_shells_digits_and_extends(self):
        problem = {"names": ["a", "b c"], "bounds": [[-2, 6, 0.25], [0, np.inf, 1, 2]],
                   "dists": ["triang", "truncnorm"]}
        path = self.folder / "inputs.txt"
        path.write_text('a -2 6 0.25 NA triang\n"b c" 0 inf 1 2 NA truncnorm\n')
        printed = shell("sample", "--inputs", path, "-n", 8, "--seed", 3).splitlines()[1:]
        wanted = [[float(cell) for cell in line.split(",")] for line in printed]
        old = sobolab.sample(problem, 4, seed=3).assign(y=np.inf)
        longer = sobolab.sample(problem, 8, seed=3, extend=old)
        self.assertEqual(longer[["a", "b c"]].to_numpy().tolist(), wanted)
        np.testing.assert_equal(longer.y.to_numpy(), [np.inf] * 4 + [np.nan] * 4)
        self.assertEqual(len(sobolab.sample(path, 8, design="saltelli", first_order=True)), 8)

    def test_a_question_names_the_argument_that_answers_it(self):
        runs = linear_runs()
        runs["strain"] = runs.a * runs.b + runs.c ** 2
        with self.assertRaisesRegex(sobolab.Question, r'give y="stress"') as raised:
            sobolab.analyze(runs, **QUICK)
        answered = sobolab.analyze(runs, **raised.exception.answers[-1], **QUICK)
        self.assertEqual(set(answered.indices.output), {"stress", "strain"})

    def test_errors_speak_of_arguments(self):
        for options, message in [
            ({"levle": 0.9}, "no argument called levle; did you mean level"),
            ({"level": 95}, "^`level` must be"),
            ({"skip": "d"}, "no column called d"),
            ({"sheet": "Runs"}, '^the table is no workbook; leave out sheet="Runs"'),
        ]:
            with self.assertRaisesRegex(sobolab.Error, message):
                sobolab.analyze(linear_runs(), **options)
        with mock.patch.dict(os.environ, SOBOLAB=str(self.folder / "absent")):
            with self.assertRaisesRegex(sobolab.Error, "make install"):
                sobolab.analyze(linear_runs())

    def test_a_result_keeps_its_report_and_fit_and_leaves_no_files(self):
        runs = linear_runs()
        with mock.patch.object(tempfile, "tempdir", str(self.folder)):
            sobolab.analyze(runs, **QUICK)
            result = pickle.loads(pickle.dumps(sobolab.analyze(runs, **QUICK)))
        gc.collect()
        self.assertEqual(list(self.folder.iterdir()), [])
        result.report(self.folder / "page.html")
        self.assertIn("What drives stress", (self.folder / "page.html").read_text("utf-8"))
        result.save(self.folder / "fit.json")
        found = sobolab.predict(self.folder / "fit.json", runs, level=0.5)
        np.testing.assert_allclose(found.stress, found.stress_given, atol=1e-6)
        self.assertRegex(repr(result), "a, b and c matter")

    def test_the_example_in_the_manual(self):
        page = (Path(__file__).parents[2] / "docs/clients.md").read_text("utf-8")
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(self.folder)
        exec(re.search("```python\n(.*?)```", page, re.S)[1], {"print": str})
        self.assertTrue((self.folder / "stress.html").exists())


if __name__ == "__main__":
    unittest.main()
