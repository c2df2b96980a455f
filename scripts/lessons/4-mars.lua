return {
  title = "MARS, hinge by hinge",
  summary = "Build a cheap stand-in for a model out of bent lines.",
  {
    title = "One hinge",
    text = [[
      When runs are costly, we fit a cheap surrogate to a few and study that instead. MARS builds
      one from hinges: max(0, x - knot) is flat up to its knot, and a straight line after it.

      Move `knot` to where the hinge explains the largest share of the variance, R². MARS makes the
      same search.]],
    knobs = { { "knot", range(0.1, 0.9, 0.1), start = 0.2 } },
    code = [[
      f = fn.formula("4 * max(0, x - 0.6)", {noise = 0.1})
      d = f:sample(200, {seed = 1}):sort("x")
      hinge = (d.x - knot):max(0)
      slope, level, r = hinge:line(d.y)
      print(plot.scatter(d, {x = "x", color = "grey", ylim = {-0.5, 2}})
        + plot.line(d.x, level + slope * hinge, {color = "orange"}))
      print(("y = %.2f + %.2f max(0, x - %g), R² %.3f")
        :format(level, slope, knot, r^2))]],
  },
  {
    title = "Add the hinge that helps most",
    text = [[
      MARS starts from a constant. At each step it tries knots all along x, adds the hinge or
      mirrored pair that lowers the error most, and fits all the weights again. A knot, once placed,
      never moves.

      Raise `terms`, or animate it, and watch the line bend where it was most wrong.]],
    knobs = { { "terms", { 1, 3, 4, 5, 6, 7, 8, 10, 12 }, start = 3 } },
    code = [[
      f = fn.formula("sin(12 * x) * exp(-2 * x)", {noise = 0.05})
      d = f:sample(300, {seed = 1}):sort("x")
      m = fit.mars(d, {max_terms = terms, prune = false, threshold = 0})
      print(plot.scatter(d, {x = "x", color = "grey", ylim = {-0.7, 1}})
        + plot.line(d.x, m:predict(d), {color = "orange", name = "MARS"}))
      print(("terms %d, R² %.3f"):format(m.terms, m.r2))]],
  },
  {
    title = "Too many hinges, and pruning",
    predict = {
      [[You fit 100 noisy runs with more and more hinges, and each brings the fit closer to the
        runs. What happens to its distance from the true function?]],
      { "it keeps falling", "it levels off", "it falls, then grows" },
      answer = "it falls, then grows",
    },
    text = [[
      Each new term fits the runs better, but in the end it only fits their noise, and the distance
      from the true function grows again. So MARS grows too many terms and then prunes, by a score
      (GCV) that charges for each one.

      Raise `noise`: the less the runs can be trusted, the fewer terms it keeps.]],
    knobs = { { "noise", { 1, 2, 4 }, start = 2 } },
    code = [[
      f = fn.friedman{noise = noise}  -- ten inputs, five of them idle
      d = f:sample(100, {seed = 1})
      function grow(terms)
        return fit.mars(d,
          {degree = 2, max_terms = 50, terms = terms, threshold = 0})
      end
      sizes, kept = range(1, 50), grow().terms
      function errors(target)
        return sizes:map(function(terms)
          return l2(grow(terms), target, {relative = false})
        end)
      end
      seen, unseen = errors(d), errors(f)
      print(plot.line(sizes, seen, {name = "from the runs", xlabel = "terms"})
        + plot.line(sizes, unseen, {name = "from the truth", ylabel = "error",
          reference = {x = kept, name = "kept", color = "green"}}))
      print(("pruning keeps %d terms, with true error %.1f; unpruned, %.1f")
        :format(kept, unseen[kept], unseen[50]))]],
  },
  {
    title = "Products of hinges",
    predict = {
      [[A function is flat but for a peak in one corner of the square. You fit it with a curve in x1
        plus a curve in x2. Where is the fit raised?]],
      { "in that corner alone", "along two whole edges", "nowhere" },
      answer = "along two whole edges",
    },
    text = [[
      At `degree` 1, each hinge holds one input and the model is a sum of curves. It cannot make a
      peak in one corner without raising two whole edges.

      Raise `degree` to 2. MARS may now multiply a hinge in x1 by one in x2, which is zero outside a
      corner. That is how it fits interactions.]],
    knobs = { { "degree", { 1, 2 } } },
    code = [[
      f = fn.formula("x1^3 * x2^3")
      m = fit.mars(f:sample(500, {seed = 1}), {degree = degree})
      function map(model, title)
        return plot.heatmap(function(x1, x2) return model(x1, x2) end,
          {title = title, xlabel = "x1", ylabel = "x2", zlim = {-0.1, 0.7}})
      end
      print(plot.panels{map(f, "The function"), map(m, "MARS")})
      print(("R² %.3f"):format(m.r2))]],
  },
  {
    title = "Indices from the hinges",
    text = [[
      Hinges are easy to integrate, so the indices of a MARS model are exact, with no sampling. They
      are the surrogate's own indices, though, and only as good as its fit.

      Raise `terms`. The first hinges give all the variance to x1. Then x2 appears, and last x3,
      which acts only together with x1.]],
    knobs = { { "terms", { 3, 5, 7, 9, 11, 15, 21, 31 } } },
    code = [[
      f = fn.ishigami()
      m = fit.mars(f:sample(1000, {seed = 1}),
        {degree = 2, max_terms = terms, prune = false})
      s = sobol(m)
      print(plot.bar(s, {truth = f:truth(), ranked = false, ylim = {0, 1}}))
      print(("R² %.2f; totals %.2f, %.2f and %.2f; all errors add up to %.2f")
        :format(m.r2, s.total.x1, s.total.x2, s.total.x3, index_error(s, f)))]],
  },
}
