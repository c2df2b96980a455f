-- Chaos beside OpenTURNS' at equal held-out error. Each side has a ladder of sizes. For each of the
-- peer's, ours is the quickest whose error is no more than a twentieth larger.
--   scripts/run --threads 2 scripts/bench/chaos.lua
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local lists = require "sobolab.base.lists"

local PEER_SIZES = { [400] = { 50, 150, 500 }, [4000] = { 50, 150 } } -- 500 would take a minute
local OUR_SIZES, EQUAL = { 10, 20, 40, 80, 160, 320, 1000 }, 1.05
local FUNCTIONS = {
  { "smooth", "exp(x1 * x2) / (1 + x3) + cos(3 * x4 + x5) + x6 * x7 * x8" },
  { "kinked", "max(x1 + x2 / 2, x3 + x4 * x5) + x6 / 3 + 0 * (x7 + x8)" },
  { "noisy", "sin(4 * x1) * x2 + x3^2 + x4 * x5 + x6 / 4 + 0 * (x7 + x8)", noise = 0.1 },
}

---@param runs Table
---@param held Table
---@return {seconds: number, error: number}[]
local function our_ladder(runs, held)
  return lists.map(OUR_SIZES, function(size)
    local seconds, fitted = bench.time(function()
      return fit.chaos(runs, { max_terms = size, seed = 1 })
    end)
    local error = ((fitted:predict(held) - held.y) ^ 2):mean() / held.y:variance()
    return { seconds = seconds, error = error }
  end)
end

local rows = { { "function", "rows", "peer's basis", "error", "peer", "seconds", "times faster" } }
for _, case in ipairs(FUNCTIONS) do
  local f = fn.formula(case[2], { noise = case.noise })
  local held, paths = f:sample(4000, { design = "random", seed = 2 }), {}
  paths[1], paths[2] = bench.path("chaos.csv"), bench.path("chaos-held.csv")
  held:save(paths[2])
  for _, count in ipairs { 400, 4000 } do
    local runs = f:sample(count, { design = "random", seed = 1 })
    runs:save(paths[1])
    local ours = our_ladder(runs, held)
    local printed = bench.python("chaos.py", paths[1], paths[2], table.unpack(PEER_SIZES[count]))
    local words = printed:gmatch("%S+")
    for _, size in ipairs(PEER_SIZES[count]) do
      local peer, error, seconds = tonumber(words()), tonumber(words()), math.huge
      for _, own in ipairs(ours) do
        seconds = own.error <= EQUAL * error and math.min(own.seconds, seconds) or seconds
      end
      table.insert(rows, { case[1], count, size, error, peer, seconds, peer / seconds })
    end
  end
end
bench.report("Chaos at equal held-out error", rows)
