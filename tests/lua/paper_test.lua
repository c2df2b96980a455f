-- Every script of scripts/paper at a small size. The reference values are closed forms, the
-- paper's, or those of R's earth 5.3.2 and ranger.
local system = require "sobolab.bind.system"
local t = require "support.test"

local folder, tested = system.root .. "/scripts/paper/", {}

-- The sanitizers only walk the heavy scripts, on too few cases for their numbers to hold.
local WALK = { replicates = 1, n = 60, trees = 5 }

-- Runs a script on other runs than its own, and gives its claims.
local function claims_on(name, set, runs)
  local function start(plan)
    local e, chosen = experiment(plan, { set = set, quiet = true })
    e.study = function()
      return runs
    end
    return e, chosen
  end
  local environment = setmetatable({ experiment = start }, { __index = _G })
  return assert(loadfile(folder .. name .. ".lua", "t", environment))().claims
end

-- The same cases, with each measure scaled at random for each method, and scattered; or
-- made a smooth function of n.
local function falsified(runs)
  local changes, is_case = {}, { n = true, p = true, c = true, beta = true, replicate = true }
  for _, name in ipairs { "degree", "max_terms", "penalty", "threshold" } do
    is_case[name] = true
  end
  local methods = runs.positions.method and runs.method or runs.positions.from and runs.from
  for _, name in ipairs(runs.names) do
    local column = runs:column(name)
    if not (is_case[name] or column:levels() or name == "order" and runs.positions.share) then
      local scales, scatter, values = {}, 4 * math.random() ^ 2, {}
      for row = 1, #runs do
        local method = methods and methods[row] or ""
        scales[method] = scales[method] or 10 ^ (3 * math.random() - 1.5)
        values[row] = (column[row] + 0.01) * scales[method] * 10 ^ (scatter * (math.random() - 0.5))
      end
      changes[name] = runs.positions.n and math.random() < 0.2 and runs.n ^ -0.5 or array(values)
    end
  end
  return runs:with(changes)
end

local function assert_claims_can_fail(name, set, e)
  local unrefuted = {}
  for position, claim in ipairs(e.claims) do
    unrefuted[position] = claim.verdict ~= "not confirmed" and claim.claim or nil
  end
  for _ = 1, 100 do
    local claims = next(unrefuted) and claims_on(name, set, falsified(e.runs))
    for position, claim in ipairs(claims or {}) do
      unrefuted[position] = claim.verdict ~= "not confirmed" and unrefuted[position] or nil
    end
  end
  t.equal(select(2, next(unrefuted)), nil, "no runs refute this claim")
end

local function script(name, set, assertions)
  tested[#tested + 1] = name
  t.test(name, function()
    local walking = t.sanitized and set.n
    for key in pairs(walking and set or {}) do
      set[key] = WALK[key] or set[key]
    end
    local e =
      assert(loadfile(folder .. name .. ".lua")) { set = set, quiet = true, o = t.path "out" }
    t.equal(e.name, name)
    t.contains(t.read(t.path("out/" .. name .. ".svg")), "<svg")
    t.equal(#data.read(t.path("out/" .. name .. ".csv")), #e.runs)
    local verdicts = {}
    for position, claim in ipairs(e.claims) do
      verdicts[position] = ({ confirmed = "+", ["not confirmed"] = "-" })[claim.verdict] or "?"
    end
    if not walking then
      assertions(e.runs, table.concat(verdicts), e)
      assert_claims_can_fail(name, set, e)
    end
  end)
end

local function mean(runs, column, cell)
  return runs:where(cell)[column]:mean()
end

-- Within four standard errors of a reference that has two decimals.
local function agrees(values, reference)
  t.near(values:mean(), reference, 4 * values:sd() / math.sqrt(#values) + 0.005)
end

script("figure-3.1", { n = { 250, 2000 }, replicates = 40 }, function(runs, verdicts)
  local function error_of(method)
    return mean(runs, "error", { method = method, n = 2000 })
  end
  t.between(error_of "sobol2007" / error_of "owen", 3, 6)
  t.between(error_of "jansen" / error_of "sobol2007", 8, 30)
  t.near(mean(runs, "error", { method = "owen", n = 250 }) / error_of "owen", math.sqrt(8), 0.9)
  t.equal(verdicts:sub(1, 1), "+")
end)

script("figure-4.1", { n = { 100, 1500, 1000, 5000 }, replicates = 30 }, function(runs, verdicts)
  local of_earth = { [100] = { 0.77, 0.60 }, [1000] = { 0.62, 0.24 }, [5000] = { 0.60, 0.14 } }
  for n, earth in pairs(of_earth) do
    agrees(runs:where({ n = n }).to_function, earth[1])
    agrees(runs:where({ n = n }).to_anova, earth[2])
  end
  t.near(mean(runs, "terms", { n = 1000 }), 20.6, 1.2)
  t.near(mean(runs, "terms", { n = 5000 }), 20.8, 0.4)
  t.between(runs.to_function:min(), 0.589, 0.6, "no additive fit beats the ANOVA")
  t.equal(verdicts, "+++-")
end)

script(
  "table-4.1",
  { n = range(50, 2100, 50):concat { 5000 }, replicates = 12 },
  function(runs, verdicts, e)
    for to, earth in pairs { ANOVA = -0.64, ["function"] = -0.88 } do
      local means = runs:where({ to = to }):group_by("n"):summarise()
      local excess = means:with({ error = means.error - means.error:min() }):head(20)
      t.near(excess:line("n", "error", { log = "xy" }), earth, 0.12, to)
    end
    t.equal(verdicts:sub(1, 1) .. verdicts:sub(4, 4), "++")
    t.near(e.summary:where({ from = "the paper" }).intercept, { 1.955895, 2.128972 }, 0)
    t.near(e.summary:where({ from = "this run" }).slope, { -0.64, -0.88 }, 0.12)
  end
)

local SIZES = { 100, 1500, 3000 }
script("section-4.1-functions", { n = SIZES, replicates = 9 }, function(runs, verdicts)
  t.between(runs:where({ f = "gaussian", n = 3000 }).to_function:median(), 0.684, 0.73)
  t.between(runs:where({ f = "oscillatory", n = 3000 }).to_function:median(), 0.962, 1.02)
  t.equal(verdicts:sub(1, 3), "++-")
end)

t.test("a constant predictor confirms no claim that MARS converges", function()
  for _, name in ipairs { "section-4.1-functions", "figure-4.1" } do
    local set = { n = { 100, 1000, 2000, 5000 }, replicates = 3, max_terms = 1 }
    local e = assert(loadfile(folder .. name .. ".lua")) { set = set, quiet = true }
    for _, claim in ipairs(e.claims) do
      t.equal(claim.verdict, "not confirmed", claim.claim)
    end
  end
end)

script("figure-4.2", { n = { 50, 3000 }, replicates = 25 }, function(runs, verdicts)
  t.near(mean(runs, "most", { f = "g", n = 3000 }), 0.633, 0.025)
  t.near(mean(runs, "least", { f = "g", n = 3000 }), 0.003, 0.004)
  t.between(mean(runs, "error", { f = "oscillatory", n = 3000 }), 0.5, 1)
  t.equal(verdicts:sub(1, 2) .. verdicts:sub(5), "++++-")
end)

script(
  "section-4.2-frequency",
  { c = { 1, 10 }, n = 2000, replicates = 25 },
  function(runs, verdicts)
    t.between(mean(runs, "error", { c = 1 }), 0.15, 0.4)
    t.between(mean(runs, "error", { c = 10 }), 0.45, 0.8)
    t.equal(verdicts:sub(2), "+")
  end
)

script("figure-4.3", { p = { 5, 30, 120 }, n = 2000, replicates = 6 }, function(runs, verdicts)
  -- S_i is in proportion to 1 / (1 + a_i)^2, and so to 1 / i^2.
  t.near(mean(runs, "true1", { p = 120 }), 1 / (range(1, 120) ^ -2):sum(), 1e-9)
  t.near(mean(runs, "s1", { p = 120 }), 0.63, 0.03)
  t.between(mean(runs, "error", { p = 5 }), 0.3, 1.2)
  local rest = range(11, 120) ^ -2
  t.near(mean(runs, "true_rest", { p = 120 }), rest:sum() / (range(1, 120) ^ -2):sum(), 1e-9)
  t.contains(t.read(t.path "out/figure-4.3.svg"), "x11, unimportant")
  t.equal(verdicts:sub(1, 1) .. verdicts:sub(3), "-+")
end)

script("section-4.3-orders", {}, function(runs, verdicts)
  t.near(runs:where({ f = "g" }).share:slice(1, 2), { 0.5611, 0.3351 }, 5e-5)
  t.near(runs:where({ f = "gaussian" }).share:slice(1, 2), { 0.4262, 0.3480 }, 5e-5)
  t.near(runs:where({ f = "oscillatory" }).share[1], 0.0648, 5e-5)
  t.equal(verdicts, "++++")
end)

script("figure-4.4", { degree = { 1, 2, 3 }, n = 2000, replicates = 4 }, function(runs, verdicts)
  t.near(mean(runs, "t1", { f = "g", degree = 1 }), 0.633, 0.05)
  t.near(mean(runs, "t1", { f = "g", degree = 2 }), 0.724, 0.03)
  t.near(mean(runs, "t1", { f = "gaussian", degree = 2 }), 0.341, 0.06)
  t.equal(verdicts:sub(1, 3) .. verdicts:sub(5), "++++++-")
end)

script(
  "figure-4.5",
  { n = { 500, 2000, 10000 }, replicates = 2, trees = 100 },
  function(runs, verdicts)
    t.near(runs:group_by("n"):summarise().forest, { 0.67, 0.58, 0.50 }, 0.04, "as ranger")
    t.equal(verdicts:sub(1, 2), "++")
  end
)

script("figure-4.6", { n = 2000, replicates = 2, trees = 50 }, function(runs, verdicts)
  t.between(mean(runs, "s1", { model = "forest" }), 0.6, 0.8)
  t.between(mean(runs, "s15", { model = "forest" }), 0, 0.01)
  t.equal(verdicts:sub(1, 1) .. verdicts:sub(3, 3), "++")
end)

script("section-4.5-functions", { n = 2000, replicates = 2, trees = 50 }, function(runs, verdicts)
  t.between(mean(runs, "most", { f = "gaussian" }), 0.15, 0.3)
  t.between(mean(runs, "order", { f = "oscillatory" }), -0.5, 0.9)
  t.equal(verdicts:sub(1, 1) .. verdicts:sub(3), "++")
end)

script("figure-5.1", { beta = { 1, 3, 20 } }, function(runs, verdicts)
  t.near(runs.T1, { 0.3341, 0.3341, 0.3341 }, 5e-5)
  -- At a whole beta, x1 has beta^2 times the squared slope of each of the other 14.
  t.near(runs.D1, 15 * runs.T1 * runs.beta ^ 2 / (runs.beta ^ 2 + 14), 1e-8)
  t.equal(verdicts, "++++")
end)

script("figure-5.2", { beta = { -0.5, 0, 3 } }, function(runs, verdicts)
  local own, others = 1 / (3 * (1 + runs.beta) ^ 2), (4 / 3) ^ 9 * (49 / 48) ^ 5
  t.near(runs.T1, own * others / ((1 + own) * others - 1), 1e-9)
  t.near(runs.D1, runs.T1, 1e-9)
  t.equal(verdicts, "+")
end)

script(
  "figure-5.3",
  { beta = { -0.5, 0, 2, 4 }, n = 1000, replicates = 15 },
  function(runs, verdicts)
    t.near(mean(runs, "absolute", { from = "truth", beta = 0 }), 1 / (10 + 5 / 4), 1e-6)
    t.near(mean(runs, "squared", { from = "truth", beta = 0 }), 0.75 / (7.5 + 15 / 49), 1e-6)
    local zeros = runs:where({ from = "Morris on MARS" }).absolute:lt(1e-12):sum()
    t.between(zeros, 15, 45)
    t.contains(t.read(t.path "out/figure-5.3.svg"), ("%d of 60 estimates are zero"):format(zeros))
    t.equal(verdicts, "++++")
  end
)

script(
  "followup-estimators",
  { runs = 20000, replicates = t.sanitized and 10 or 40 },
  function(runs, verdicts)
    t.between(runs.runs:min(), 20000 - 47, 20000, "all cost the same")
    t.between(runs.runs:max(), 20000 - 47, 20000)
    t.between(mean(runs, "T", { method = "owen" }) / mean(runs, "T", { method = "jansen" }), 8, 50)
    t.equal(runs:where({ method = "mara" }).T:count(), 0)
    t.equal(verdicts:sub(1, 1) .. verdicts:sub(3), "+-")
  end
)

script("followup-uncapped", { n = { 3000, 10000, 40000 }, replicates = 2 }, function(runs, verdicts)
  t.between(mean(runs, "to_anova", { model = "capped", n = 40000 }), 0.1, 0.13)
  t.between(mean(runs, "to_anova", { model = "uncapped", n = 40000 }), 0.03, 0.08)
  t.equal(verdicts, "++")
end)

script(
  "followup-options",
  { f = "ishigami", n = 1000, degree = { 1, 2 }, replicates = 2 },
  function(runs, _, e)
    t.equal(#e.claims, 1)
    t.contains(e.claims[1].claim, "Beyond the paper") -- which never mentions this function
    t.between(runs:where({ degree = 1 }).error:min(), 0.6, 0.9, "x1 x3 is out of reach")
    t.between(mean(runs, "error", { degree = 2, max_terms = 101, threshold = 1e-5 }), 0, 0.03)
  end
)

script("followup-oscillatory", { n = 1500, replicates = 1 }, function(runs, verdicts)
  t.between(runs.analyze[1], 0, 0.2)
  t.between(math.min(runs.mars[1], runs.forest[1]), 1.5, 5)
  t.equal(verdicts, "++")
end)

t.test("every script is tested, and uses only the public names", function()
  local names = {}
  for position, path in ipairs(system.glob(folder:gsub("[][*?\\]", "\\%0") .. "*.lua")) do
    names[position] = path:match("([^/]*)%.lua$")
    t.equal(t.read(path):find("require"), nil, path)
  end
  table.sort(names)
  table.sort(tested)
  t.equal(names, tested)
end)
