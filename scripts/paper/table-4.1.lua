-- The regression lines of Figure 4.1c: the log of the mean error less its minimum, on log n, over
-- the sizes up to `until_n`.
local e, set = experiment({
  name = "table-4.1",
  title = "Table 4.1: the rate at which MARS converges",
  quick = {
    n = range(50, 1000, 50):concat(range(2000, 5000, 1000)),
    replicates = 50,
    max_terms = 21,
    until_n = 1000,
  },
  full = { n = range(50, 5000, 50), replicates = 200 },
}, ...)

local f = fn.g()
local anova = f:anova(1)
local runs = e:study {
  over = { n = set.n },
  replicates = set.replicates,
  run = function(case)
    local m = fit.mars(f:sample(case.n), { degree = 1, max_terms = set.max_terms })
    return { { to = "ANOVA", error = l2(m, anova) }, { to = "function", error = l2(m, f) } }
  end,
}

local printed = {
  ANOVA = { r = -0.9807418, intercept = 1.955895, slope = -0.575647 },
  ["function"] = { r = -0.9873448, intercept = 2.128972, slope = -0.785233 },
}
local panels, rows = {}, { against = {}, from = {}, r = {}, intercept = {}, slope = {} }
local function add_row(against, from, line)
  line.against, line.from = against, from
  for key, column in pairs(rows) do
    table.insert(column, line[key])
  end
end
for _, to in ipairs { "ANOVA", "function" } do
  local means = runs:where({ to = to }):group_by("n"):summarise()
  local excess = means:with { error = means.error - means.error:min() }
  local early = excess:filter(excess.n:le(set.until_n) & excess.error:gt(0))
  local slope, intercept, r = early:line("n", "error", { log = "xy" })
  add_row(to, "the paper", printed[to])
  add_row(to, "this run", { r = r, intercept = intercept, slope = slope })
  e:claim(
    ("Against the %s, the points are nearly on a line (r = %.3f)."):format(to, printed[to].r),
    r < -0.95,
    "r = %.3f (test: under -0.95).",
    r
  )
  e:claim(
    ("Against the %s, the slope is %.2f."):format(to, printed[to].slope),
    math.abs(slope - printed[to].slope) < 0.1,
    "The line is %.2f %+.2f log n (test: a slope within 0.1).",
    intercept,
    slope
  )
  local late = excess:filter(excess.n:gt(set.until_n) & excess.error:gt(0))
  -- The noise shows only among sizes as close as the paper's, which --full has.
  local late_r = #late >= 20 and late.n:log():correlation(late.error:log()) or 0 / 0
  e:claim(
    ("Against the %s, the points are noisier beyond n = 1000, with r nearer 0."):format(to),
    late_r > -0.95,
    "Beyond n = %d it is %.3f (test: over -0.95).",
    set.until_n,
    late_r
  )
  local axes = { x = "n", y = "error", log = "xy", ylabel = "error - minimum" }
  panels[#panels + 1] = plot.scatter(excess, axes):with { title = "Against the " .. to }
    + plot.line(early.n, math.exp(intercept) * early.n ^ slope)
end

return e:report(plot.panels(panels), data.new(rows):select("against,from,r,intercept,slope"))
