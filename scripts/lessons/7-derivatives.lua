return {
  title = "Derivatives against variance",
  summary = "How steeply the output moves is not how far it moves.",
  {
    title = "Two meanings of sensitive",
    predict = {
      [[The output is a wave, sin²(2πβx), for x from 0 to 1. You double β from 1 to 2, so that it
        waves twice as fast. What happens to its variance?]],
      { "it stays the same", "it doubles", "it grows fourfold" },
      answer = "it stays the same",
    },
    text = [[
      Variance asks how far the output moves. A derivative asks how steeply. For the curve
      sin²(2πβx), with a whole number β, these have quite different answers.

      Raise `beta`. The curve covers the same heights, so its variance stays at 1/8. But its mean
      squared slope grows fourfold each time that β doubles.]],
    knobs = { { "beta", range(1, 8) } },
    code = [[
      f = fn.sine_squared{p = 1, beta = beta}
      x = linspace(0, 1, 800)
      print(plot.line(x, f:predict{x1 = x}, {xlabel = "x", ylabel = "y"}))
      print(("variance %.3f, mean squared slope %.0f")
        :format(f:truth().variance, dgsm(f).squared.x1))]],
  },
  {
    title = "They can disagree",
    text = [[
      Multiply four such curves, with β in the first alone. The index D shares out the sum of the
      total indices T by mean squared slope, so that the two can be compared.

      Raise `beta`. By variance, the four inputs stay equal. By slope, x1 takes nearly everything.
      Neither is wrong: they answer different questions.]],
    knobs = { { "beta", range(1, 8), start = 2 } },
    code = [[
      f = fn.sine_squared{p = 4, beta = beta}
      m, names = dgsm(f), f.inputs.names
      T = plot.bar(names, array(m.total), {name = "T, by variance"})
      D = plot.bar(names, array(m.index), {name = "D, by slope"})
      print((T + D):with{ylabel = "index", ylim = {0, 1.7}})
      print(("x1: T %.2f, D %.2f"):format(m.total.x1, m.index.x1))]],
  },
  {
    title = "They can agree",
    text = [[
      In the g-function, every factor is the same V, only taller or flatter, and β now flattens the
      first. Stretching a shape upwards multiplies its variance and its squared slope alike, so T
      and D agree exactly.

      Change `beta`. It takes inputs of different shapes to part them.]],
    knobs = { { "beta", { -0.5, 0, 0.5, 1, 2, 3, 5 }, start = 0 } },
    code = [[
      f = fn.g{a = {beta, 0, 1, 3}}
      m, names = dgsm(f), f.inputs.names
      T = plot.bar(names, array(m.total), {name = "T, by variance"})
      D = plot.bar(names, array(m.index), {name = "D, by slope"})
      print((T + D):with{ylabel = "index", ylim = {0, 1}})
      print(("x1: T %.2f, D %.2f"):format(m.total.x1, m.index.x1))]],
  },
  {
    title = "A bound, one way only",
    text = [[
      For an input uniform from 0 to 1, T is at most the mean squared slope over π² times the
      variance (Sobol' and Kucherenko). So a small slope proves an input idle, and a large one
      proves nothing.

      Here x1 acts through `beta` half waves of a cosine. Raise it: the bound is exact for one, and
      soon useless.]],
    knobs = { { "beta", range(1, 6) } },
    code = [[
      function measures(b)
        return dgsm(fn.formula("cos(pi*b*x1) + 10*x2", {params = {b = b}}))
      end
      b, m = range(1, 6, 0.25), measures(beta)
      print(plot.line(b, function(b) return measures(b).total.x1 end,
          {name = "T of x1", log = "y", xlabel = "beta"})
        + plot.line(b, function(b) return measures(b).bound.x1 end,
          {name = "its bound", reference = {x = beta, color = "grey"}}))
      print(("T %.3f, bound %.3f"):format(m.total.x1, m.bound.x1))]],
  },
  {
    title = "Slopes on a grid",
    predict = {
      [[Morris screening tries x at 0, 1/3, 2/3 and 1. The output is sin²(6πx), which swings from 0
        to 1 six times. How does it rate the input?]],
      { "as idle", "about right", "as far too strong" },
      answer = "as idle",
    },
    text = [[
      Morris screening estimates slopes from steps between a few levels of each input, classically
      four.

      Raise `beta` to 3. All four levels fall in troughs, and a strong input reads as idle. Steps
      off any grid, the default of morris(), still understate a fast wave, but do not miss it.]],
    knobs = { { "beta", { 1, 2, 3, 4, 5, 6 } } },
    code = [[
      f = fn.sine_squared{p = 1, beta = beta}
      x, levels = linspace(0, 1, 800), linspace(0, 1, 4)
      print(plot.line(x, f:predict{x1 = x}, {color = "grey", xlabel = "x"})
        + plot.line(levels, f:predict{x1 = levels},
          {points = true, color = "orange", name = "what the grid sees"}))
      print(("mean size of the slope: on the grid %.1f, off it %.1f, true %.1f")
        :format(morris(f, {levels = 4, seed = 1}).mu_star.x1,
          morris(f, {seed = 1}).mu_star.x1, dgsm(f).absolute.x1))]],
  },
}
