return {
  title = "Right indices from a wrong model",
  summary = "A surrogate that predicts badly can still rank the inputs well.",
  {
    title = "A surrogate that stays wrong",
    text = [[
      The g-function multiplies 15 factors, one for each input. We fit it with MARS of degree 1,
      which can only add. If it predicted new runs well, they would lie along the diagonal.

      Raise `n`. More runs stop helping: no sum of curves can explain over 56% of this function's
      variance.]],
    knobs = { { "n", { 100, 300, 1000, 3000, 10000 }, start = 300 } },
    code = [[
      f = fn.g()
      m = fit.mars(f:sample(n, {seed = 1}), {degree = 1})
      new = f:sample(600, {seed = 2})
      ends = {-4, 10}
      print(plot.scatter(new.y, m:predict(new), {xlim = ends, ylim = ends,
          xlabel = "true y", ylabel = "predicted y"})
        + plot.line(ends, ends, {color = "grey"}))
      missed = l2(m, f, {relative = false})^2 / f:truth().variance
      print(("it explains %.0f%% of the variance"):format(100 * (1 - missed)))]],
  },
  {
    title = "What it gets right",
    text = [[
      With independent inputs, the sum of curves that is nearest to a function is made of its main
      effects: the slice means of the first lesson. So least squares aims at just those curves, and
      treats the interactions as noise.

      Try each `input`. Weak effects drown in that noise until you raise `n`.]],
    knobs = {
      { "input", { "x1", "x2", "x3", "x5", "x10" } },
      { "n", { 100, 300, 1000, 3000, 10000 }, start = 1000 },
    },
    code = [[
      f = fn.g()
      m = fit.mars(f:sample(n, {seed = 1}), {degree = 1})
      truth, x = f:effect(input)
      fitted = m:effect(input, x)
      print(plot.line(x, truth, {name = "true effect", xlabel = input})
        + plot.line(x, fitted, {name = "MARS"}))
      print(("the gap is %.0f%% of the effect's size")
        :format(100 * (fitted - truth):sd() / truth:sd()))]],
  },
  {
    title = "Right in proportion",
    predict = {
      [[An additive surrogate explains only half of the variance of a function of 15 inputs. It was
        fitted to many runs. What does it get right about the first-order indices?]],
      { "nothing", "their ratios", "their sizes" },
      answer = "their ratios",
    },
    text = [[
      First-order indices are the variances of those curves, so their ratios come out right. Their
      size does not: the surrogate has no interactions, so its shares add up to 1, where the true
      ones add up to 0.56.

      Turn `rescale` on, to multiply each by the share of variance that the fit explains.]],
    knobs = { { "rescale", { "off", "on" } }, { "n", { 300, 1000, 5000, 30000 }, start = 30000 } },
    code = [[
      f = fn.g()
      m = fit.mars(f:sample(n, {seed = 1}), {degree = 1})
      found = array(sobol(m).first) * (rescale == "on" and m.r2 or 1)
      truth, names = array(f:truth().first), {"x1", "x2", "x3", "x4"}
      print(plot.bar(names, truth:slice(1, 4), {name = "true", ylim = {0, 0.8}})
        + plot.bar(names, found:slice(1, 4), {name = "MARS", ylabel = "S"}))
      print(("x1: true %.2f, MARS %.2f; x1 over x2: true %.1f, MARS %.1f")
        :format(truth[1], found[1], truth[1] / truth[2], found[1] / found[2]))]],
  },
  {
    title = "Two errors part ways",
    text = [[
      As the runs grow, the error of the predictions levels off, while the error in the proportions
      of the first indices goes on falling. Bassine, Cooley, Jutz and Mitchell studied this, and
      "sobolab paper" replays their experiments.

      Raise `a`, which weakens the interactions: the floor sinks.]],
    knobs = { { "a", { 0, 1, 3 } } },
    code = [[
      f, n = fn.g{a = a + range(0, 7)}, 100 * 2 ^ range(0, 7)
      model, index = 0, 0
      for seed = 1, 5 do
        local missed, off = {}, {}
        for i, runs in ipairs(n) do
          m = fit.mars(f:sample(runs, {seed = seed}), {threshold = 1e-5})
          missed[i] = l2(m, f)
          off[i] = index_error(sobol(m), f, {scaled = true})
        end
        model, index = model + array(missed) / 5, index + array(off) / 5
      end
      print(plot.line(n, model, {name = "predictions", log = "xy",
          xlabel = "runs", ylabel = "error", ylim = {0.002, 1}})
        + plot.line(n, index, {name = "indices"}))
      print(("800 runs: predictions %.3f, indices %.3f; 12,800: %.3f, %.3f")
        :format(model[4], index[4], model[8], index[8]))]],
  },
  {
    title = "What it cannot tell you",
    predict = {
      [[In Ishigami's function, x3 acts only together with x1, and its total index is 0.24. What
        total does an additive surrogate give it, from 2,000 runs?]],
      { "about 0", "about 0.12", "about 0.24" },
      answer = "about 0",
    },
    text = [[
      The luck ends at first-order indices. In Ishigami's function, x3 acts only together with x1. A
      sum of curves gives it a total index near 0, and you might fix an input that takes part in a
      quarter of the variance.

      Raise `degree` to 2, and the surrogate can see it.]],
    knobs = { { "degree", { 1, 2 } } },
    code = [[
      f = fn.ishigami()
      m = fit.mars(f:sample(2000, {seed = 1}),
        {degree = degree, max_terms = 41})
      s = sobol(m)
      print(plot.bar(s, {truth = f:truth(), ranked = false, ylim = {0, 0.7}}))
      print(("total index of x3: true %.2f, MARS %.2f")
        :format(f:truth().total.x3, s.total.x3))]],
  },
}
