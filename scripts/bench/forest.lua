-- The forest beside ranger, scikit-learn and randomForest, on the g-function with 15 inputs.
-- An argument, such as 0.1, scales everyone's number of trees.
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))

local share = tonumber(arg[1] or 1)
local f = fn.g { p = 15 }
local held_out = f:sample(100000, { seed = 2 })
local train_path, test_path = bench.path("forest-train.csv"), bench.path("forest-test.csv")
held_out:save(test_path)

local function numbers(line)
  local found = {}
  for word in line:gmatch("%S+") do
    found[#found + 1] = assert(tonumber(word), line)
  end
  return found
end

local function draw(n)
  local runs = f:sample(n, { seed = 1 })
  runs:save(train_path)
  return runs
end

local function held_out_error(predictions)
  local y, squares = held_out:column("y"), 0
  for row = 1, #y do
    squares = squares + (predictions[row] - y[row]) ^ 2
  end
  return math.sqrt(squares / #y)
end

local function compare_fits(n, trees)
  local runs = draw(n)
  local fitting, m = bench.time(function()
    return fit.forest(runs, { trees = trees, seed = 1 })
  end)
  local predicting, predictions = bench.time(function()
    return m:predict(held_out)
  end)
  local ours = { fitting, predicting, held_out_error(predictions) }
  local ranger = numbers(bench.r("forest_ranger.R", train_path, test_path, trees, m.mtry))
  local scikit = numbers(bench.python("forest.py", train_path, test_path, trees, m.mtry))
  local rows = { { "", "Sobolab", "ranger", "scikit-learn", "best peer / ours", "target" } }
  for row, name in ipairs { "fit, s", "predict 100,000 rows, s", "held-out error" } do
    local ratio = math.min(ranger[row], scikit[row]) / ours[row]
    rows[row + 1] = { name, ours[row], ranger[row], scikit[row], ratio, row < 3 and 5 or 0.98 }
  end
  bench.report(("n = %d, %d trees"):format(n, trees), rows)
end

local function compare_indices(n, trees)
  local runs = draw(n)
  local seconds, s = bench.time(function()
    return sobol(fit.forest(runs, { trees = trees, seed = 1 }), { seed = 1 })
  end)
  local peer = numbers(bench.r("forest_owen.R", train_path, trees, 10000))
  bench.report(("Fit, S and T: n = %d, %d trees"):format(n, trees), {
    { "", "Sobolab", "randomForest + Owen", "peer / ours", "target" },
    { "time, s", seconds, peer[1], peer[1] / seconds, 30 },
    { "widest 95% interval", s.width, peer[2], peer[2] / s.width, 1 },
    { "S of x1", s.first[1], peer[3], "", "" },
    { "T of x1", s.total[1], peer[4], "", "" },
  })
end

compare_fits(5000, math.ceil(500 * share))
compare_fits(100000, math.ceil(40 * share)) -- fewer trees for everyone, to keep the run short
compare_indices(5000, math.ceil(500 * share))
