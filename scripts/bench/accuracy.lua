-- The error of `analyze` beside the best peer's, and how its intervals do.
--   scripts/run scripts/bench/accuracy.lua [errors] [coverage] [noise]
-- The first run scores the peers, which takes about an hour; their scores are kept.
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local exact = require "sobolab.measures.exact"
local training = require "sobolab.data.training"

local folder = os.getenv("SOBOLAB_ACCURACY") or bench.path("accuracy")
bench.python("accuracy.py", "tables", folder)
bench.python("accuracy.py", "peers", folder)
local cases = dofile(bench.folder .. "/accuracy_cases.lua").read(folder)

local TABLES = tonumber(os.getenv("SOBOLAB_TABLES") or 20)
local FLOOR = 0.002 -- smaller errors count as this
local KINDS = { "first", "total" }

-- The interval that `analyze` must beat: from cross-fitted MARS of degree 3, with residuals r and
-- exact projections q, theta = E q^2 + 2 mean(q r); from theta / V to (theta + mean r^2) / V, each
-- moved out by 1.96 standard errors.
local function plain_bracket(d)
  local data, parts = training.check(d, "bracket"), { r = {}, fit = {}, first = {}, total = {} }
  local fold_of, own = range(1, #d) % 5, { variance = 0, first = 0, total = 0 }
  for fold = 1, 5 do
    local held = data:take(fold_of:eq(fold - 1):which())
    local options = { degree = 3, max_terms = math.min(#d // 4, 201), threshold = 1e-6 }
    local m = fit.mars(data:take(fold_of:ne(fold - 1):which()), options)
    local s, predicted = exact.indices(m, { brief = true }), m:predict(held.x)
    parts.r[fold], parts.fit[fold] = held.y - predicted, predicted - s.mean
    parts.first[fold] = exact.effects(m, held.x, "main")
    parts.total[fold] = exact.effects(m, held.x, "total")
    own.variance = own.variance + s.variance / 5
    own.first, own.total =
      own.first + array(s.first) * s.variance / 5, own.total + array(s.total) * s.variance / 5
  end
  local r, bracket = array({}):concat(table.unpack(parts.r)), {}
  local rest = 2 * array({}):concat(table.unpack(parts.fit)) * r + (r - r:mean()) ^ 2
  local variance = own.variance + rest:mean()
  for _, kind in ipairs(KINDS) do
    bracket[kind .. "_lo"], bracket[kind .. "_hi"] = {}, {}
    for input = 1, #data.x do
      local q = array {}
      for _, effects in ipairs(parts[kind]) do
        q = q:concat(effects[input])
      end
      for side, terms in pairs { [-1] = 2 * q * r, [1] = 2 * q * r + r * r } do
        local share = (own[kind][input] + terms:mean()) / variance
        local moved = share + side * 1.96 * (terms - share * rest):sd() / math.sqrt(#r) / variance
        bracket[kind .. (side < 0 and "_lo" or "_hi")][input] = math.min(math.max(moved, 0), 1)
      end
    end
  end
  return bracket
end

local function new_tally()
  return { large = 0, large_held = 0, small = 0, small_held = 0, width = 0, score = 0 }
end

-- `scale` turns the function's indices into shares of a noisier output.
local function tally(case, s, scale, ...)
  for _, sum in ipairs { ... } do
    for _, kind in ipairs(KINDS) do
      for input, share in ipairs(case[kind]) do
        local low, high, truth = s[kind .. "_lo"][input], s[kind .. "_hi"][input], scale * share
        local miss, size =
          math.max(low - truth, truth - high, 0), truth > 0.01 and "large" or "small"
        sum[size], sum[size .. "_held"] =
          sum[size] + 1, sum[size .. "_held"] + (miss == 0 and 1 or 0)
        sum.width, sum.score = sum.width + high - low, sum.score + high - low + 40 * miss
      end
    end
  end
end

local function mean(sum, key)
  return sum[key] / (sum.large + sum.small)
end

local function covered(sum, size)
  return sum[size] > 0 and ("%.1f%%"):format(100 * sum[size .. "_held"] / sum[size]) or ""
end

local sections = {}

function sections.errors()
  local rows = {
    {
      "function",
      "role",
      "n",
      "ours",
      "best peer",
      "its error",
      "ratio",
      "on its tables",
      "covered",
      "score",
      "bracket's",
    },
  }
  local logs, ours, theirs, sharp =
    { tuning = {}, held = {}, paper = {}, score = {} }, new_tally(), new_tally(), new_tally()
  for _, case in ipairs(cases) do
    for _, n in ipairs { 300, 1000 } do
      local own, plain, errors = new_tally(), new_tally(), {}
      for k = 1, TABLES do
        local d = case:table(n, k)
        local a = analyze(d, { seed = k })
        errors[k] = math.max(case:error(a), FLOOR)
        tally(case, a, 1, own, ours, a.q2 > 0.99 and sharp or nil)
        tally(case, plain_bracket(d), 1, plain, theirs)
      end
      local error, peer, peer_error, shared = array(errors):mean(), case:best_peer(n)
      local paired = array(errors):slice(1, math.min(shared, TABLES)):mean() / peer_error
      table.insert(logs.score, math.log(own.score / plain.score))
      table.insert(logs[case.role], math.log(error / peer_error))
      rows[#rows + 1] = {
        case.name,
        case.role,
        n,
        error,
        peer,
        peer_error,
        error / peer_error,
        paired,
        covered(own, "large"),
        mean(own, "score"),
        mean(plain, "score"),
      }
    end
  end
  bench.report(("Summed error of S and T, %d tables each"):format(TABLES), rows)
  bench.report("Summary", {
    { "measure", "found", "target" },
    { "error over the best peer's, tuning functions", math.exp(array(logs.tuning):mean()), "0.8" },
    { "error over the best peer's, held functions", math.exp(array(logs.held):mean()), "0.8" },
    { "worst ratio of those", math.exp(array(logs.held):concat(logs.tuning):max()), "1.25" },
    { "indices above 0.01 covered", covered(ours, "large"), "93%" },
    { "other indices covered", covered(ours, "small"), "93%" },
    { "interval score over the bracket's", mean(ours, "score") / mean(theirs, "score"), "0.5" },
    { "the same, geometric mean over functions", math.exp(array(logs.score):mean()), "0.5" },
    { "mean width where Q2 > 0.99", mean(sharp, "width"), "0.02" },
  })
end

-- Table k, each row `repeats` times, with more noise that makes up `noise` of the variance.
local function variant(case, setting, k)
  local d, repeats, noise = case:table(setting.n, k), setting.repeats or 1, setting.noise or 0
  d = d:take(range(0, repeats * setting.n - 1) % setting.n + 1)
  local sd = math.sqrt(case.variance * noise / (1 - noise))
  d.columns[#d.columns] = d.y
    + sd * inputs({ { "e", dist.normal(0, 1) } }):sample(#d, { seed = k }).e
  d.inputs = not setting.columns and d.inputs
  return d
end

function sections.coverage()
  local settings = {
    { n = 50, tables = 6 },
    { n = 50, tables = 3, columns = true, noise = 0.1 },
    { n = 100, tables = 4 },
    { n = 300, tables = 5, columns = true },
    { n = 300, tables = 4, noise = 0.1 },
    { n = 300, tables = 3, noise = 0.1, repeats = 3 },
    { n = 1000, tables = 2, columns = true, noise = 0.1 },
    { n = 3000, tables = 1, columns = true },
    { n = 10000, tables = 1 },
  }
  local rows, by_case =
    { { "n", "distributions", "added noise", "repeats", "above 0.01", "the rest", "width" } }, {}
  for _, setting in ipairs(settings) do
    local sum = new_tally()
    for _, case in ipairs(cases) do
      by_case[case] = by_case[case] or new_tally()
      for k = 1, setting.tables do
        local a = analyze(variant(case, setting, k), { seed = k })
        tally(case, a, 1 - (setting.noise or 0), sum, setting.n >= 300 and by_case[case] or nil)
      end
    end
    rows[#rows + 1] = {
      setting.n,
      setting.columns and "columns" or "declared",
      setting.noise or 0,
      setting.repeats or 1,
      covered(sum, "large"),
      covered(sum, "small"),
      mean(sum, "width"),
    }
  end
  bench.report("Coverage of 95% intervals over all functions (target 93%)", rows)
  rows = { { "function", "above 0.01", "the rest" } }
  for _, case in ipairs(cases) do
    rows[#rows + 1] =
      { case.name, covered(by_case[case], "large"), covered(by_case[case], "small") }
  end
  bench.report("The same by function, for n of 300 or more (target 85%)", rows)
end

function sections.noise()
  local rows = { { "rows", "inputs", "tables", "where no input is said to matter" } }
  for _, size in ipairs { { 30, 5 }, { 100, 10 }, { 300, 5 }, { 200, 50 } } do
    local quiet, f =
      0, fn.formula("0 * x" .. size[2], { inputs = fn.g({ p = size[2] }).inputs, noise = 1 })
    for k = 1, 50 do
      local said = table.concat(analyze(f:sample(size[1], { seed = k })).verdict, " ")
      quiet = quiet + (said:gsub("may not matter", ""):find(" matters?%.") and 0 or 1)
    end
    rows[#rows + 1] = { size[1], size[2], 50, quiet }
  end
  bench.report("Pure noise (target 95%)", rows)
end

for _, name in ipairs(#arg > 0 and arg or { "errors", "coverage", "noise" }) do
  assert(sections[name], "the sections are errors, coverage and noise")()
end
