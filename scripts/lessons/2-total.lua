return {
  title = "First against total",
  summary = "An input can do nothing alone, and still matter a great deal.",
  {
    title = "What an interaction is",
    text = [[
      The model is y = x1 + x2 + b x2 x3, with each input between -1 and 1. The lines show y against
      x2 at three values of x3. Two inputs interact when the effect of one depends on the other.

      Lower `b` to 0, and the lines become one. Raise it, and x3 can even reverse the effect of
      x2.]],
    knobs = { { "b", range(0, 4, 0.5), start = 2 } },
    code = [[
      f = fn.formula("x1 + x2 + b*x2*x3", {params = {b = b}})
      function line(x3)
        local x2 = linspace(-1, 1)
        local y = f:predict{x1 = 0, x2 = x2, x3 = x3}
        return plot.line(x2, y, {name = "x3 = " .. x3})
      end
      print((line(-1) + line(0) + line(1))
        :with{xlabel = "x2", ylabel = "y", ylim = {-5, 5}})
      print(("slopes: %g, %g and %g"):format(
        f(0, 1, -1), f(0, 1, 0), f(0, 1, 1)))]],
  },
  {
    title = "An input that slices cannot see",
    predict = {
      [[The model is y = x1 + x2 + 4 x2 x3, with each input between -1 and 1. The last term is by
        far the largest. What is the first-order index of x3?]],
      { "exactly 0", "about 0.3", "over 0.5" },
      answer = "exactly 0",
    },
    text = [[
      Now look along x3. It pushes y up as often as down, so every slice has the same mean, and its
      first-order index is exactly 0.

      Raise `b`. The mean stays flat while the cloud fans out at the ends. So x3 does matter: it
      sets the spread of y, which the first-order index does not measure.]],
    knobs = { { "b", { 0, 1, 2, 3, 4, 6, 8 }, start = 4 } },
    code = [[
      f = fn.formula("x1 + x2 + b*x2*x3",
        {params = {b = b}, inputs = dist.uniform(-1, 1)})
      d = f:sample(1500, {seed = 1})
      mean, x3 = f:effect("x3")
      print(plot.scatter(d, {x = "x3", color = "grey", ylim = {-9, 9}})
        + plot.line(x3, mean, {color = "orange", name = "mean of y"}))
      print(("first-order index of x3: %.2f"):format(sobol(f).first.x3))]],
  },
  {
    title = "Change one input, keep the rest",
    text = [[
      Repeat each run with one input drawn afresh. If it never matters, y is the same and the dots
      lie on the diagonal. Half the mean squared change, as a share of the variance, is the total
      index T. It counts all that the input takes part in.

      Try each `input`: x3 shows up now, and only x4 is idle.]],
    knobs = { { "input", { "x1", "x2", "x3", "x4" }, start = "x3" } },
    code = [[
      f = fn.formula("x1 + x2 + 3*x2*x3 + 0*x4", {inputs = dist.uniform(-1, 1)})
      d = f:sample(20000, {seed = 1})
      fresh = f:sample(20000, {seed = 2})[input]
      again = f:predict(d:with{[input] = fresh})
      T = ((again - d.y)^2):mean() / 2 / d.y:variance()
      print(plot.scatter(d.y:slice(1, 800), again:slice(1, 800),
        {xlabel = "y", ylabel = "y with a new " .. input}))
      print(("total index: %.2f from these runs, %.2f exactly")
        :format(T, sobol(f).total[input]))]],
  },
  {
    title = "The two side by side",
    text = [[
      The gap between an input's two bars is its interactions. With independent inputs, the first
      indices add up to at most 1. The totals add up to at least 1, since an interaction is counted
      for each of its members.

      Lower `b` to 0: with no interaction, the two indices agree.]],
    knobs = { { "b", { 0, 1, 2, 3, 4, 6, 8 }, start = 3 } },
    code = [[
      s = sobol(fn.formula("x1 + x2 + b*x2*x3",
        {params = {b = b}, inputs = dist.uniform(-1, 1)}))
      print(plot.bar(s, {ranked = false, ylim = {0, 1}}))
      print(("the first indices add up to %.2f, the totals to %.2f")
        :format(array(s.first):sum(), array(s.total):sum()))]],
  },
  {
    title = "Which index answers which question",
    predict = {
      [[y is a product of equal factors, one for each input. You go from 4 inputs to 20. What
        happens to the sum of all the first-order indices?]],
      { "it falls towards 0", "it stays the same", "it rises towards 1" },
      answer = "it falls towards 0",
    },
    text = [[
      To choose an input to measure better, take the largest first index. To choose one to fix and
      forget, you need a total near 0: a small first index is not enough.

      Here y is a product of `p` equal factors. Raise `p`: the variance moves into ever larger
      groups of inputs, and first indices say less and less.]],
    knobs = { { "p", { 1, 2, 3, 4, 6, 8, 12, 16, 20 }, start = 4 } },
    code = [[
      t = fn.g{p = p, a = 0}:truth()
      print(plot.bar(range(1, #t.orders), t.orders, {xlim = {0.5, 12.5},
        xlabel = "inputs acting together", ylabel = "share of variance"}))
      print(("each input: first %.3f, total %.3f")
        :format(t.first[1], t.total[1]))]],
  },
}
