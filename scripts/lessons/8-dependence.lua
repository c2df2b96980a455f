return {
  title = "Dependent inputs",
  summary = "When inputs move together, whose share is it?",
  {
    title = "Inputs that move together",
    text = [[
      So far the inputs were independent. Real ones are often tied, as height and weight are. Here
      x1 and x2 are standard normal, with correlation `rho`, and y is their sum.

      Change `rho`. Neither the model nor either input's own spread changes, and yet the variance of
      y runs from almost 0 to almost 4.]],
    knobs = { { "rho", { -0.95, -0.8, -0.5, 0, 0.5, 0.8, 0.95 }, start = 0.8 } },
    code = [[
      z = dist.normal(0, 1)
      tied = inputs{{"x1", z}, {"x2", z}, correlation = {{1, rho}, {rho, 1}}}
      d = fn.formula("x1 + x2", {inputs = tied}):sample(20000, {seed = 1})
      print(plot.scatter(d:head(600),
        {x = "x1", y = "x2", xlim = {-4, 4}, ylim = {-4, 4}}))
      print(("variance of y: %.1f"):format(d.y:variance()))]],
  },
  {
    title = "Borrowed importance",
    predict = {
      [[The model is y = x1 + x3. A third input, x2, is not in it, but has a correlation of 0.7 with
        x1. What is the first-order index of x2?]],
      { "exactly 0", "about 0.25", "about 0.5" },
      answer = "about 0.25",
    },
    text = [[
      Now y = x1 + x3, and x2 is not in the model at all. But x2 is tied to x1, so learning it tells
      you something about y. Its slice means rise, and its first-order index is rho²/2.

      Raise `rho`. A first index measures information, and not cause: setting x2 by hand would still
      do nothing.]],
    knobs = { { "rho", { 0, 0.3, 0.5, 0.7, 0.9, 0.99 }, start = 0.7 } },
    code = [[
      z = dist.normal(0, 1)
      tied = inputs{{"x1", z}, {"x2", z}, {"x3", z},
        correlation = {{1, rho, 0}, {rho, 1, 0}, {0, 0, 1}}}
      d = fn.formula("x1 + x3", {inputs = tied}):sample(20000, {seed = 1})
      slope, level = d.x2:line(d.y)
      print(plot.scatter(d:head(800), {x = "x2", color = "grey"})
        + plot.line(function(x) return level + slope * x end,
          {from = -3, to = 3, color = "orange", name = "mean of y"}))
      print(("first-order index of x2: %.2f"):format(first_order(d).first.x2))]],
  },
  {
    title = "Total can fall below first",
    predict = {
      [[The model is y = x1 + x2 + x3. The correlation of x1 with x2 rises towards 1. What happens
        to the total index of x1?]],
      { "it falls towards 0", "it stays at a third", "it rises" },
      answer = "it falls towards 0",
    },
    text = [[
      In y = x1 + x2 + x3, the first two are tied. The total index is the variance that is left when
      all other inputs are known, and once you know x2, little of x1 is left to learn.

      Raise `rho`. The totals of x1 and x2 both fall towards 0, though together they drive most of
      y. Fixing both would be a bad mistake.]],
    knobs = { { "rho", { 0, 0.3, 0.5, 0.7, 0.9, 0.99 }, start = 0.5 } },
    code = [[
      z = dist.normal(0, 1)
      tied = inputs{{"x1", z}, {"x2", z}, {"x3", z},
        correlation = {{1, rho, 0}, {rho, 1, 0}, {0, 0, 1}}}
      s = sobol(fn.formula("x1 + x2 + x3", {inputs = tied}), {seed = 1})
      print(plot.bar(s.names, array(s.first), {name = "first", ylim = {0, 1}})
        + plot.bar(s.names, array(s.total), {name = "total", ylabel = "share"}))
      print(("x1: first %.2f, total %.2f"):format(s.first.x1, s.total.x1))]],
  },
  {
    title = "Shapley effects share it out",
    text = [[
      Learn the inputs one at a time, and credit each with the variance that it removes. The credit
      depends on the order, so average over all orders: that is the Shapley effect. These are never
      negative, and always add up to 1.

      Change `rho`. The sums of the other two indices stray far from 1.]],
    knobs = { { "rho", { -0.9, -0.5, 0, 0.5, 0.9 }, start = 0.9 } },
    code = [[
      z = dist.normal(0, 1)
      tied = inputs{{"x1", z}, {"x2", z}, {"x3", z},
        correlation = {{1, rho, 0}, {rho, 1, 0}, {0, 0, 1}}}
      s = sobol(fn.formula("x1 + x2 + x3", {inputs = tied}), {seed = 1})
      print(plot.bar(s, {ranked = false, ylim = {0, 1}}))
      print(("sums: first %.2f, total %.2f, Shapley %.2f"):format(
        array(s.first):sum(), array(s.total):sum(), array(s.shapley):sum()))]],
  },
  {
    title = "Judge tied inputs as a group",
    text = [[
      Often the better question is how much the tied inputs matter together. Groups that are
      independent of each other behave as single inputs did, and in this sum all three indices agree
      again.

      Change `rho`. When it is near -1, x1 and x2 cancel, and the pair hardly matters.]],
    knobs = { { "rho", { -0.9, -0.5, 0, 0.5, 0.9 }, start = 0.9 } },
    code = [[
      z = dist.normal(0, 1)
      tied = inputs{{"x1", z}, {"x2", z}, {"x3", z},
        correlation = {{1, rho, 0}, {rho, 1, 0}, {0, 0, 1}}}
      s = sobol(fn.formula("x1 + x2 + x3", {inputs = tied}),
        {groups = {pair = {"x1", "x2"}}, seed = 1})
      print(plot.bar(s, {ranked = false, ylim = {0, 1}}))
      print(("the pair: first %.2f, total %.2f")
        :format(s.first.pair, s.total.pair))]],
  },
}
