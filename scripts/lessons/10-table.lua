-- Every step has these knobs, so what is typed in one holds in all.
local FILE = { "file", { "example" }, typed = true }
local OUTPUT = { "y", { "auto" }, typed = true }
local INPUTS = { "x", { "auto" }, typed = true }

local READ = [[
      d = file == "example" and fn.piston{noise = 0.01}:sample(100, {seed = 1})
        or data.read(file,
          {y = y ~= "auto" and y or nil, x = x ~= "auto" and x or nil})
      name = d.roles.y[1]
      function analysis(rows)
        local found = analyze(rows, {seed = 1})
        return found[1] or found  -- of several outputs, the first
      end
]]

return {
  title = "Your own table",
  summary = "From a file of runs to a ranking that you can defend.",
  {
    title = "Look before you fit",
    text = [[
      Press = and type the name of a `file` with one run a row, or stay with the example, a piston's
      cycle time. Tab and = set the output `y` and the inputs `x`, if the guess is wrong.

      Look at the output first. A lone value far from the rest may be a slip or a failed run, and it
      can hold most of the variance.]],
    knobs = { FILE, OUTPUT, INPUTS },
    code = READ .. [[
      print(plot.histogram(d:column(name), {xlabel = name}))
      squares = (d:column(name) - d:column(name):mean())^2
      print(("%d runs, %d inputs; the farthest run has %.0f%% of the variance")
        :format(#d, #d.roles.x, 100 * squares:max() / squares:sum()))]],
  },
  {
    title = "Test the fit on runs that it has not seen",
    text = [[
      The indices will come from a surrogate, so first see whether it predicts. Here a quarter of
      the runs are kept back. With a good fit they lie along the diagonal.

      Lower `percent`, the share of the others that it learns from. If Q² still climbs near 100,
      more runs would help; if it has levelled off, what is left is probably noise.]],
    knobs = { { "percent", { 40, 60, 80, 100 }, start = 100 }, FILE, OUTPUT, INPUTS },
    code = READ .. [[
      row = range(1, #d)
      kept, seen = d:filter((row % 4):eq(0)), d:filter((row % 4):ne(0))
      a = analysis(seen:filter((range(1, #seen) % 5):lt(percent / 20)))
      actual = kept:column(name)
      predicted = a:predict(kept:select(d.roles.x)):column(name)
      ends = {actual:min(), actual:max()}
      print(plot.scatter(predicted, actual,
          {xlabel = "predicted", ylabel = name})
        + plot.line(ends, ends, {color = "grey"}))
      print(("Q² on the runs kept back: %.2f")
        :format(1 - ((actual - predicted)^2):mean() / actual:variance()))]],
  },
  {
    title = "Read the intervals, not the bars",
    predict = {
      [[An analysis gives each input's index with an interval. You throw away three fifths of the
        rows, and analyse the rest. What happens to the intervals?]],
      { "they narrow", "they stay much the same", "they widen" },
      answer = "they widen",
    },
    text = [[
      Each whisker is a 95% interval. Where two overlap widely, these runs do not say which input
      matters more, whichever bar is the longer.

      Lower `percent`, the share of the rows used. The intervals widen, and close neighbours may
      change places.]],
    knobs = { { "percent", { 40, 60, 80, 100 }, start = 100 }, FILE, OUTPUT, INPUTS },
    code = READ .. [[
      a = analysis(d:filter((range(1, #d) % 5):lt(percent / 20)))
      print(plot.bar(a, {most = 4, caption = ""}))
      top = a:ranking()[1]
      print(("%s leads, with a total index from %.2f to %.2f")
        :format(a.names[top], a.total_lo[top], a.total_hi[top]))]],
  },
  {
    title = "See how each input acts",
    text = [[
      An index says how much an input matters, but not which way. The curve is the mean output at
      each of its values, and the runs scatter about it because the other inputs vary too.

      Raise `rank` to go down the ranking. Does each curve make sense to you? One that does not is
      the best sign of a wrong column.]],
    knobs = { { "rank", range(1, 7) }, FILE, OUTPUT, INPUTS },
    code = READ .. [[
      a = analysis(d)
      position = a:ranking()[math.min(rank, #a.names)]
      input = a.names[position]
      effect, at = a.surrogate:effect(input)
      draw = at:levels() and plot.scatter or plot.line
      print(plot.scatter(d, {x = input, y = name, color = "grey"})
        + draw(at, a.mean + effect, {color = "orange"}))
      print(("across %s, the mean moves by %.2f standard deviations")
        :format(input, (effect:max() - effect:min()) / a.sd))]],
  },
  {
    title = "Decide what can be fixed",
    text = [[
      An input can be fixed only if the top of its total's interval is small, and it depends on no
      other input. Set `limit` to the share of the variance that you can afford to lose to each.

      For the whole verdict, and a page to share, run: sobolab analyze FILE --report FILE.html]],
    knobs = { { "limit", { 0.001, 0.01, 0.02, 0.05, 0.1 }, start = 0.02 }, FILE, OUTPUT, INPUTS },
    code = READ .. [[
      a = analysis(d)
      tops = array(a.total_hi)
      print(plot.bar(a.names, tops:max(1e-4), {log = "y", reference = limit,
        ylabel = "top of the total's interval"}))
      print(("%d of the %d inputs are under the limit%s")
        :format(tops:lt(limit):sum(), #tops,
          a.dependent and ", but some are dependent" or ""))]],
  },
}
