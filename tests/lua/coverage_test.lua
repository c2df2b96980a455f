-- The intervals of predictions, moments and probabilities hold the truth, on random functions.
local t = require "support.test"

local random_model = dofile(t.source .. "/scripts/bench/random_model.lua")

-- The mean of `score` over the functions, each with its rows, their analysis and many more runs.
local function mean_score(numbers, settings, score)
  local sum = 0
  for _, number in ipairs(numbers) do
    local f = random_model(number, settings.noise)
    local all, rows =
      f:sample(1 << 15, { seed = 1, design = "sobol" }), f:sample(settings.rows, { seed = number })
    if settings.undeclared then
      local columns = { y = rows.y }
      for _, name in ipairs(f.inputs.names) do
        columns[name] = rows[name]
      end
      rows = data.new(columns, { y = "y", x = f.inputs.names })
    end
    local above = settings.rare and all.y:quantile(1 - settings.rare)
    sum = sum + score(analyze(rows, { seed = number, model = settings.model, above = above }), all)
  end
  return sum / #numbers
end

local function predicted(a, all)
  local fresh = all:head(2048)
  local found = a:predict(fresh)
  return (found.y_lo:le(fresh.y) & found.y_hi:ge(fresh.y)):mean()
end

local function holding(key)
  return function(a, all)
    local truth = all.y[key](all.y)
    return a[key .. "_lo"] <= truth and truth <= a[key .. "_hi"] and 1 or 0
  end
end

local SOME = range(1, 12):list()

t.statistical("predictions' intervals are neither too narrow nor too wide", function()
  t.between(mean_score(SOME, { rows = 150, model = "chaos" }, predicted), 0.92, 0.985)
end)

t.statistical("the mean's and the sd's intervals hold, from few rows", function()
  local many = range(31, 60):list()
  t.between(mean_score(many, { rows = 50, model = "chaos" }, holding "mean"), 0.9, 1)
  t.between(
    mean_score(many, { rows = 50, model = "chaos", undeclared = true }, holding "sd"),
    0.85,
    1
  )
end)

t.statistical(
  "a rare event's interval allows for the peaks that a fit to noisy rows flattens",
  function()
    local settings = { rows = 200, noise = 0.25, model = "gp", rare = 0.002 }
    local reached = mean_score({ 5, 13, 17, 25, 61 }, settings, function(a)
      return a.event.probability_hi >= 0.002 and 1 or 0
    end)
    t.between(reached, 0.8, 1)
  end
)
