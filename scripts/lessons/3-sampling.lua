return {
  title = "Monte Carlo and quasi-random points",
  summary = "How fast an estimate settles, and how even points speed it up.",
  {
    title = "An index from pairs of runs",
    text = [[
      Indices must usually be estimated. Run the model twice, keeping one input and drawing all the
      others afresh. The two outputs have only that input in common, and their correlation is its
      first-order index.

      Try each `input`, then see what a smaller `n` does to the estimate.]],
    knobs = {
      { "input", { "x1", "x2", "x3" }, start = "x2" },
      { "n", { 30, 100, 300, 1000, 3000 }, start = 1000 },
    },
    code = [[
      f = fn.ishigami()
      one, other = f:sample(n, {seed = 1}), f:sample(n, {seed = 2})
      twin = f:predict(other:with{[input] = one[input]})
      print(plot.scatter(one.y, twin,
        {xlabel = "y", ylabel = "y with the same " .. input}))
      print(("correlation %.2f, true index %.2f")
        :format(one.y:correlation(twin), f:truth().first[input]))]],
  },
  {
    title = "The square-root law",
    predict = {
      [[An index is estimated from random runs. You pay for four times as many. What happens to its
        error?]],
      { "it falls to a half", "it falls to a quarter", "it falls to a sixteenth" },
      answer = "it falls to a half",
    },
    text = [[
      Another sample gives another answer. Here are 200 estimates of the same index, each from `n`
      random rows. Their spread is the Monte Carlo error.

      Each step up in `n` costs four times the runs, and only halves the error. One more correct
      digit costs a hundred times the runs.]],
    knobs = { { "n", { 64, 256, 1024, 4096 } } },
    code = [[
      f, found = fn.ishigami(), {}
      for seed = 1, 200 do
        found[seed] = sobol(f, {method = "saltelli", design = "random",
          n = n, seed = seed}).first.x2
      end
      print(plot.histogram(found, {xlim = {0, 0.9}, xlabel = "estimate of S2",
        reference = {x = f:truth().first.x2, name = "true"}}))
      print(("standard deviation %.3f"):format(array(found):sd()))]],
  },
  {
    title = "Random points leave gaps",
    predict = {
      [[You drop 64 points at random on the 64 squares of a chessboard. How many squares stay
        empty?]],
      { "hardly any", "about a tenth", "about a third", "over half" },
      answer = "about a third",
    },
    text = [[
      Random points clump. Put 64 of them on a chessboard, and about a third of the squares stay
      empty. A Latin hypercube (lhs) is even along each axis, but still clumps in the plane.

      Change `design` to sobol. These quasi-random points avoid each other: one falls in each
      square.]],
    knobs = { { "design", { "random", "lhs", "sobol" } }, { "seed", range(1, 5) } },
    code = [[
      d = fn.g{p = 2}.inputs:sample(64, {design = design, seed = seed})
      squares = d:with{i = (8 * d.x1):ceil(), j = (8 - 8 * d.x2):ceil()}
        :group_by{"i", "j"}:summarise{points = "count"}
      print(plot.panels{
        plot.scatter(d, {x = "x1", y = "x2", xlim = {0, 1}, ylim = {0, 1}}),
        plot.heatmap(squares, {x = "i", y = "j", z = "points", zlim = {0, 4},
          title = "Points in each square", xlabel = "", ylabel = ""})})
      print(("%d of the 64 squares are empty"):format(64 - #squares))]],
  },
  {
    title = "A steeper slope",
    text = [[
      On log axes, the square-root law is a line of slope -0.5. Even points do better: on these
      models their slope is near -1 or steeper, so the gap widens with every run that you add. That
      is why sobol() uses them unless told otherwise.

      Change `model`, and compare the slopes.]],
    knobs = { { "model", { "ishigami", "friedman", "wing_weight" } } },
    code = [[
      f, n = fn[model](), 2 ^ range(6, 13)
      function curve(design)
        local miss = n:map(function(rows)
          local sum = 0
          for seed = 1, 8 do
            sum = sum + index_error(sobol(f, {method = "saltelli", n = rows,
              design = design, seed = seed,
              scramblings = design == "sobol" and 1 or nil}), f)
          end
          return sum / 8
        end)
        print(("%s: slope %.2f"):format(design, (n:log():line(miss:log()))))
        return plot.line(n, miss, {name = design, log = "xy"})
      end
      both = curve "random" + curve "sobol"
      print(both:with{xlabel = "n", ylabel = "error"})]],
  },
  {
    title = "Where the advantage ends",
    text = [[
      Quasi-random points are most even in a few directions at a time. They win when the variance
      lies in single inputs and small groups. In this product of `p` equal factors, it spreads to
      ever larger groups.

      Raise `p`, and the two boxes of errors draw together.]],
    knobs = { { "p", { 2, 4, 8, 16, 32 } } },
    code = [[
      f, miss = fn.g{p = p, a = 1}, {random = {}, sobol = {}}
      for design, list in pairs(miss) do
        for seed = 1, 30 do
          list[seed] = index_error(sobol(f, {method = "saltelli", n = 1024,
            design = design, seed = seed,
              scramblings = design == "sobol" and 1 or nil}), f)
        end
      end
      print(plot.box(miss, {horizontal = true, log = "y", ylim = {0.0003, 10},
        ylabel = "index error"}))
      print(("the median random error is %.1f times the quasi-random one")
        :format(array(miss.random):median() / array(miss.sobol):median()))]],
  },
}
