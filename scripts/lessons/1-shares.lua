return {
  title = "What a variance share is",
  summary = "Slice a scatter plot, and find the first-order index in it.",
  {
    title = "Uncertain inputs, uncertain output",
    text = [[
      This model has three inputs, each anywhere from -3.14 to 3.14. Run it at random inputs and its
      output y spreads out. The variance measures that spread, and our question is how much of it
      each input is to blame for.

      Raise `runs`, and the variance settles near 13.8.]],
    knobs = { { "runs", { 30, 100, 300, 1000, 10000, 100000 }, start = 300 } },
    code = [[
      f = fn.ishigami()  -- sin x1 + 7 sin(x2)^2 + 0.1 x3^4 sin x1
      d = f:sample(runs, {seed = 1})
      print(plot.histogram(d.y, {xlabel = "y", xlim = {-12, 19}}))
      print(("mean %.1f, variance %.1f"):format(d.y:mean(), d.y:variance()))]],
  },
  {
    title = "Look along one input",
    predict = {
      [[The model is y = sin x1 + 7 sin²x2 + 0.1 x3⁴ sin x1, with each input from -3.14 to 3.14.
        Alone, x2 moves y more than the others do. What is the correlation of y with x2?]],
      { "near 1", "about 0.7", "near 0" },
      answer = "near 0",
    },
    text = [[
      Each dot is one run, placed by one of its inputs. If that input matters on its own, the cloud
      rises and falls as you move across it.

      Change `input`. The cloud follows x2 most clearly, and yet their correlation is about 0: a
      straight line is the wrong thing to look for.]],
    knobs = { { "input", { "x1", "x2", "x3" } } },
    code = [[
      d = fn.ishigami():sample(1500, {seed = 1})
      print(plot.scatter(d, {x = input}))
      print(("correlation with y: %.2f"):format(d[input]:correlation(d.y)))]],
  },
  {
    title = "Learn one input's value",
    text = [[
      Suppose that someone tells you x2. Then only the runs in one thin slice are still possible.
      They have a mean of their own, and less spread than the whole cloud.

      Move the slice with `at`. Its mean swings between 0 and 7. That swing is the part of y's
      spread that x2 explains.]],
    knobs = { { "at", range(-3, 3, 0.5), start = -1.5 } },
    code = [[
      d = fn.ishigami():sample(4000, {seed = 1, design = "sobol"})
      slice = d:filter((d.x2 - at):abs():lt(0.15))
      print(plot.scatter(d:head(1000), {x = "x2", color = "grey"})
        + plot.scatter(slice, {x = "x2", color = "orange"}))
      print(("in the slice: mean %.1f, variance %.1f; in all: %.1f and %.1f")
        :format(slice.y:mean(), slice.y:variance(), d.y:mean(), d.y:variance()))]],
  },
  {
    title = "The variance of the slice means",
    text = [[
      Cut the whole cloud into slices and take the mean of each. The variance of those means, as a
      share of y's variance, estimates the first-order index S: the share that you would remove, on
      average, by learning this input.

      Raise `slices` until the share settles, near 0.44. Then try each `input`.]],
    knobs = {
      { "slices", { 1, 2, 3, 5, 10, 20, 40 }, start = 5 },
      { "input", { "x1", "x2", "x3" }, start = "x2" },
    },
    code = [[
      d = fn.ishigami():sample(4000, {seed = 1, design = "sobol"}):sort(input)
      slice = (range(1, #d) * slices / #d):ceil()
      groups = d:with{slice = slice}:group_by("slice")
      means = groups:summarise{y = {"mean", "y"}}.y:take(slice)
      dots = d:take(range(1, #d, 5))
      print(plot.scatter(dots, {x = input, color = "grey"})
        + plot.line(d[input], means, {color = "orange", name = "slice means"}))
      print(("variance of the means %.2f / variance of y %.2f = share %.2f")
        :format(means:variance(), d.y:variance(),
          means:variance() / d.y:variance()))]],
  },
  {
    title = "Slices can be too thin",
    predict = {
      [[You have 128 runs, and cut them into 128 slices along an input that does nothing. What share
        of the variance of y do the slice means have?]],
      { "none of it", "about half", "all of it" },
      answer = "all of it",
    },
    text = [[
      A few wide slices flatten the curve, and the share comes out too small. Many thin ones hold
      few runs each, so their means differ by luck, and it comes out too large. With one run to a
      slice, any input seems to explain everything.

      Raise `runs`, and a plateau opens at the true value.]],
    knobs = {
      { "runs", { 128, 256, 1024, 4096, 16384 } },
      { "input", { "x1", "x2", "x3" }, start = "x2" },
    },
    code = [[
      f = fn.ishigami()
      d = f:sample(runs, {seed = 1}):sort(input)
      function spread(v) return ((v - v:mean())^2):mean() end
      counts, shares = 2 ^ range(1, 7), {}
      for i, slices in ipairs(counts) do
        groups = d:with{s = (range(1, #d) * slices / #d):ceil()}:group_by("s")
        means = groups:summarise{y = {"mean", "y"}}.y
        shares[i] = spread(means) / spread(d.y)
      end
      S = f:truth().first[input]
      print(plot.line(counts, shares, {xlabel = "slices", ylabel = "share",
        log = "x", ylim = {0, 1}, reference = {y = S, name = "true S"}}))
      print(("with 128 slices: %.2f; true S: %.2f"):format(shares[7], S))]],
  },
  {
    title = "The shares, and what is left",
    predict = {
      [[You weaken the term in x2, and leave those in x1 as they are. What happens to the share of
        x1?]],
      { "it falls", "it stays the same", "it grows" },
      answer = "it grows",
    },
    text = [[
      Here sobol() finds the shares exactly. They need not add up to 1: the rest belongs to inputs
      acting together, which is the next lesson.

      Lower `a`, the weight of x2 in the model. The share of x1 grows although its effect is
      unchanged, because a share is always relative to the whole.]],
    knobs = { { "a", range(0, 12), start = 7 } },
    code = [[
      S = array(sobol(fn.ishigami{a = a}).first)
      print(plot.bar({"x1", "x2", "x3", "the rest"}, S:concat{1 - S:sum()},
        {ylim = {0, 1}, ylabel = "share of variance"}))
      print(("x1 %.2f, x2 %.2f, x3 %.2f, the rest %.2f")
        :format(S[1], S[2], S[3], 1 - S:sum()))]],
  },
}
