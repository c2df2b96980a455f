return {
  title = "When surrogates fail",
  summary = "Fast waves, flattering fits and rare events, and how to notice them.",
  {
    title = "Waves that are too fast",
    predict = {
      [[A wave in x1 has 86% of the variance, and a slope in x2 the rest. The wave is too fast for
        MARS to follow with 150 runs. What do the indices of that fit say?]],
      { "x1 leads", "neither matters", "x2 has it all" },
      answer = "x2 has it all",
    },
    text = [[
      Here y is a wave in x1 plus a slope in x2. The wave has 86% of the variance, however many
      `waves` there are. MARS gets 150 runs.

      Raise `waves`. Once it cannot follow them, it takes them for noise, and hands the variance to
      x2. The ranking is reversed, and its indices still add up to 1.]],
    knobs = { { "waves", { 1, 2, 4, 8, 12, 16, 24 }, start = 2 } },
    code = [[
      f = fn.formula("sin(2*pi*waves*x1) + x2", {params = {waves = waves}})
      m = fit.mars(f:sample(150, {seed = 1}))
      x = linspace(0, 1, 600)
      truth, fitted = f:effect("x1", x), (m:effect("x1", x))
      print(plot.line(x, truth, {name = "true effect", color = "grey"})
        + plot.line(x, fitted, {name = "MARS", xlabel = "x1"}))
      print(("first index of x1: true %.2f, MARS %.2f")
        :format(f:truth().first.x1, sobol(m).first.x1))]],
  },
  {
    title = "A fit flatters itself",
    text = [[
      How would you know, without the truth? Not from the runs that were fitted: a flexible
      surrogate can follow those and have learnt nothing. Hold some runs back. The share of their
      variance that it predicts is Q².

      Raise `waves`: R² stays respectable, while Q² falls to nothing.]],
    knobs = { { "waves", { 1, 2, 4, 8, 16, 32, 64 } } },
    code = [[
      f = fn.formula("sin(2*pi*waves*x1) + x2", {params = {waves = waves}})
      seen, new = f:sample(150, {seed = 1}), f:sample(150, {seed = 2})
      m = fit.forest(seen, {seed = 1})
      function score(d)
        return 1 - ((m:predict(d) - d.y)^2):mean() / d.y:variance()
      end
      function cloud(d, title)
        return plot.scatter(d.y, m:predict(d), {title = title,
          xlabel = "true y", ylabel = "predicted", ylim = {-1, 2}})
      end
      print(plot.panels{cloud(seen, "Fitted"), cloud(new, "Held out")})
      print(("fitted runs: R² %.2f; held-out runs: Q² %.2f")
        :format(score(seen), score(new)))]],
  },
  {
    title = "A few runs hold the variance",
    text = [[
      Sort the runs by their distance from the mean, and add up their variance. If a handful hold
      most of it, a small sample will miss them, and estimates from it are fragile.

      Change `model` to oscillatory, where 1% of the runs hold over nine tenths of the variance.]],
    knobs = { { "model", { "ishigami", "g", "oscillatory" } } },
    code = [[
      y = fn[model]():sample(100000, {seed = 1}).y
      squares = -(-(y - y:mean())^2):sorted()
      held = 100 * squares:cumsum() / squares:sum()
      print(plot.line(100 * range(1, #y) / #y, held, {log = "x",
        ylim = {0, 100}, xlabel = "% of runs", ylabel = "% of variance"}))
      print(("1%% of the runs hold %.0f%% of the variance"):format(held[1000]))]],
  },
  {
    title = "What no run has seen",
    predict = {
      [[A model jumps when x2 is in its top 0.5%, and none of your 100 runs lands there. You test
        the surrogate on runs that were held back. How does it do?]],
      { "badly", "fairly well", "perfectly" },
      answer = "perfectly",
    },
    text = [[
      This model jumps by 10 when x2 is in its top 0.5%, which gives x2 most of the variance. With
      100 runs, none lands there. The surrogate is perfect on every run, held out or not, and wrong.

      Raise `n`. Only more runs, or your own knowledge of the model, can reveal such a corner.]],
    knobs = { { "n", { 30, 100, 300, 1000, 3000, 10000 }, start = 100 } },
    code = [[
      f = fn.formula("x1 + 10 * (x2 > 0.995)")
      d = f:sample(n, {seed = 1})
      m = fit.mars(d, {endspan = 1, minspan = 1})
      print(plot.scatter(d, {x = "x2", xlim = {0, 1.02}, ylim = {0, 12}}))
      print(("runs in the jump: %d; first index of x2: true %.2f, MARS %.2f")
        :format(d.x2:gt(0.995):sum(), f:truth().first.x2, sobol(m).first.x2))]],
  },
  {
    title = "Let the doubt show",
    text = [[
      analyze() tries several kinds of surrogate, judges them on held-out runs, and widens its
      intervals by what they fail to explain. A poor fit then gives a vague answer in place of a
      confident wrong one.

      Raise `n`, and the intervals close in on the true values.]],
    knobs = { { "n", { 25, 50, 100, 200, 400 } } },
    code = [[
      f = fn.formula("sin(9*x1*x2) + abs(x1 - x3)")
      a = analyze(f:sample(n, {seed = 1}), {seed = 1})
      print(plot.bar(a, {truth = f:truth(), ranked = false, ylim = {0, 1}}))
      print(("Q² %.2f; total index of x1: from %.2f to %.2f, truly %.2f")
        :format(a.q2, a.total_lo.x1, a.total_hi.x1, f:truth().total.x1))]],
  },
}
