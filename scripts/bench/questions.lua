-- Predictions, moments and probabilities against brute force, on random functions.
--
--   scripts/run scripts/bench/questions.lua [FIRST [COUNT]]
--
-- Settings were chosen on functions below 1000. The manual reports those from 2001.
local random_model = dofile(arg[0]:gsub("[^/]*$", "random_model.lua", 1) .. "")

local first, count = tonumber(arg[1]) or 2001, tonumber(arg[2]) or 120
local BRUTE_FORCE, FRESH = 1 << 19, 2000
local CASES = {
  { name = "200 rows", rows = 200, noise = 0 },
  { name = "200 rows, noisy", rows = 200, noise = 0.25 },
  { name = "60 rows", rows = 60, noise = 0 },
  { name = "200 rows, undeclared", rows = 200, noise = 0, undeclared = true },
}
local KINDS = { "prediction", "mean", "sd", "quantiles", "probability", "what-if" }

---@param holder table
---@param key string
---@param truth number
---@return number
local function covers(holder, key, truth)
  return holder[key .. "_lo"] <= truth and truth <= holder[key .. "_hi"] and 1 or 0
end

---@param number integer
---@param case table
---@return table<string, number> scores
local function score(number, case)
  local f = random_model(number, case.noise)
  local all = f:sample(BRUTE_FORCE, { seed = 1, design = "sobol" })
  local y, rows = all.y, f:sample(case.rows, { seed = number })
  local rare = case.rows == 200 and not case.undeclared and 1 / 500 or 1 / 20
  local fixed, names = f.inputs.dists[1]:quantile(0.7), f.inputs.names
  if case.undeclared then
    local columns = { y = rows.y }
    for _, name in ipairs(names) do
      columns[name] = rows[name]
    end
    rows = data.new(columns, { y = "y", x = names })
  end
  local a = analyze(rows, { seed = number, above = y:quantile(1 - rare) })
  local fresh, quantiles = f:sample(FRESH, { seed = number + 1 }), 0
  local predicted = a:predict(fresh)
  for _, quantile in ipairs(a.quantiles) do
    quantiles = quantiles
      + covers(quantile, "value", y:quantile(quantile.probability)) / #a.quantiles
  end
  local changed = f:predict(all:with { x1 = 0 * y + fixed }):mean()
  return {
    prediction = (predicted.y_lo:le(fresh.y) & predicted.y_hi:ge(fresh.y)):mean(),
    mean = covers(a, "mean", y:mean()),
    sd = covers(a, "sd", y:sd()),
    quantiles = quantiles,
    probability = covers(a.event, "probability", rare),
    ["what-if"] = covers(a.surrogate:what_if({ x1 = fixed }, { seed = number }), "mean", changed),
    error = math.abs(a.event.probability / rare - 1),
  }
end

local by_case, all = {}, {}
for number = first, first + count - 1 do
  local place = number % #CASES + 1
  local scores = score(number, CASES[place])
  by_case[place] = by_case[place] or {}
  table.insert(by_case[place], scores)
  table.insert(all, scores)
end

---@param name string
---@param list table<string, number>[]
local function report(name, list)
  ---@param key string
  ---@return Array
  local function column(key)
    local values = {}
    for position, scores in ipairs(list) do
      values[position] = scores[key]
    end
    return array(values)
  end
  local words = { ("%-22s %3d tables; covered:"):format(name, #list) }
  for _, kind in ipairs(KINDS) do
    table.insert(words, ("%s %.1f%%,"):format(kind, 100 * column(kind):mean()))
  end
  print(
    table.concat(words, " "),
    ("median error of the probability %.3f"):format(column("error"):median())
  )
end

for place, list in pairs(by_case) do
  report(CASES[place].name, list)
end
report("all", all)
