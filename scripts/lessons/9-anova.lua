local PARTS = [[
      f = fn.formula("x1 + 4*(x2 - 0.5)^2 + b*x1*x2", {params = {b = b}})
      i = range(0, 60 * 60 - 1)
      d = data.new{x1 = (i % 60 + 0.5) / 60, x2 = (i // 60 + 0.5) / 60}
      y = f:predict(d)
      parts = {f0 = y:mean() + 0 * y}
      parts.f1 = f:effect("x1", d.x1)  -- the mean of y at each x1, less f0
      parts.f2 = f:effect("x2", d.x2)
      parts.f12 = y - parts.f0 - parts.f1 - parts.f2
      function map(z, title, zlim)
        return plot.heatmap(d:with{z = z},
          {x = "x1", y = "x2", z = "z", title = title, zlim = zlim})
      end
]]

return {
  title = "Taking a function apart",
  summary = "The ANOVA decomposition, from which all the indices come.",
  {
    title = "A mean, two curves and the rest",
    text = [[
      Any function of two independent inputs is a sum f0 + f1(x1) + f2(x2) + f12(x1, x2): its mean,
      the main effect of each input, and what is left. Each part but f0 averages to 0 along each of
      its inputs. This is the ANOVA decomposition.

      Step through each `part`. A main effect has stripes; the interaction is a saddle.]],
    knobs = {
      { "part", { "f0", "f1", "f2", "f12" }, start = "f1" },
      { "b", { 0, 2, 4 }, start = 4 },
    },
    code = PARTS .. [[
      z = parts[part]
      print(plot.panels{map(y, "f", {0, 6}), map(z, part, {-2, 2})})
      print(("%s has mean %.2f and variance %.2f")
        :format(part, math.abs(z:mean()), z:variance()))]],
  },
  {
    title = "Put it together again",
    text = [[
      Start from the mean, and add one part at a time. The right-hand map shows what the sum still
      lacks.

      Raise `terms`. After f1 and f2, no sum of curves could do better: that is what an additive
      surrogate aims at. With f12, nothing is left.]],
    knobs = { { "terms", { 1, 2, 3, 4 } }, { "b", { 0, 2, 4 }, start = 4 } },
    code = PARTS .. [[
      used = {table.unpack({"f0", "f1", "f2", "f12"}, 1, terms)}
      sum = 0
      for _, name in ipairs(used) do sum = sum + parts[name] end
      print(plot.panels{map(sum, table.concat(used, " + "), {0, 6}),
        map(y - sum, "The rest", {-2, 2})})
      print(("variance of the rest: %.2f"):format((y - sum):variance()))]],
  },
  {
    title = "The variances add up",
    predict = {
      [[A function has been split into its mean, two main effects and their interaction. You add up
        the variances of those parts. How does the sum compare with the function's own variance?]],
      { "smaller", "the same", "larger", "it depends on the function" },
      answer = "the same",
    },
    text = [[
      Because each part averages to 0 along its inputs, no two parts are correlated, and their
      variances add up to that of f. A Sobol' index is one part's variance over the whole.

      Raise `b`, the weight of the term x1 x2. The sum always matches.]],
    knobs = { { "b", { 0, 1, 2, 4, 6 }, start = 4 } },
    code = [[
      f = fn.formula("x1 + 4*(x2 - 0.5)^2 + b*x1*x2", {params = {b = b}})
      d = f:sample(16384, {design = "sobol", seed = 1})
      f1, f2 = f:effect("x1", d.x1), (f:effect("x2", d.x2))
      f12 = d.y - d.y:mean() - f1 - f2
      V = array{f1:variance(), f2:variance(), f12:variance()}
      print(plot.bar({"f1", "f2", "f12"}, V, {ylabel = "variance",
        ylim = {0, 1.4}}))
      print(("%.3f + %.3f + %.3f = %.3f, and f has %.3f")
        :format(V[1], V[2], V[3], V:sum(), d.y:variance()))]],
  },
  {
    title = "A product is not all interaction",
    predict = {
      [[The model is y = x1 x2, and each input is anywhere from 1 to 3. How much of the variance of
        y belongs to the interaction of the two?]],
      { "all of it", "about half", "under a tenth" },
      answer = "under a tenth",
    },
    text = [[
      Here y = x1 x2, with each input within 1 of `centre`. Away from 0, raising x1 raises y
      whatever x2 is, so most of the product is main effects.

      Lower `centre` to 0, and all of it is interaction. The parts belong to the function and its
      inputs' ranges together, and cannot be read off the formula.]],
    knobs = { { "centre", { 0, 0.25, 0.5, 1, 2, 4 }, start = 2 } },
    code = [[
      s = sobol(fn.formula("x1 * x2",
        {inputs = dist.uniform(centre - 1, centre + 1)}))
      together = s:second("x1", "x2")
      print(plot.bar({"f1", "f2", "f12"}, {s.first.x1, s.first.x2, together},
        {ylabel = "share of variance", ylim = {0, 1}}))
      print(("the interaction has %.2f of the variance"):format(together))]],
  },
  {
    title = "First and total, from the parts",
    text = [[
      Three inputs give seven parts besides the mean, and p inputs give 2^p - 1: too many to read.
      So we keep two sums for each input. Its first index is its own part, and its total is all the
      parts that hold it.

      Try each `input`.]],
    knobs = { { "input", { "x1", "x2", "x3" } } },
    code = [[
      s = sobol(fn.formula("x1 + x2/2 + 2*x1*x3 + x2*x3 + 2*x1*x2*x3",
        {inputs = dist.uniform(-1, 1)}))
      names = {"x1", "x2", "x3", "x1 x2", "x1 x3", "x2 x3", "x1 x2 x3"}
      shares = array(s.first):concat{s:second(1, 2), s:second(1, 3),
        s:second(2, 3), s.orders[3]}
      holds = range(1, 7):map(function(i)
        return names[i]:find(input) and 1 or 0 end)
      print(plot.bar(names, shares, {name = "all", horizontal = false})
        + plot.bar(names, shares * holds, {name = "with " .. input}))
      print(("its own part %.2f; all its parts %.2f; its total index %.2f")
        :format(s.first[input], (shares * holds):sum(), s.total[input]))]],
  },
}
