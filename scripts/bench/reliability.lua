-- `run --above` on the usual reliability benchmarks, and the error of its probability.
--
--   scripts/run scripts/bench/reliability.lua [SEEDS [NAME]]
--
-- The runs are made by awk. peers/questions.py gives subset sampling's cost on the same cases.
local json = require "sobolab.base.json"
local shell_words = require "sobolab.base.shell_words"

local RUNS = 150
local STANDARD = "x1 0 1 NA norm\nx2 0 1 NA norm\n"
local BRANCHES = "a = 3 + 0.1*({x1} - ({x2}))^2; s = ({x1} + {x2})/sqrt(2); d = {x1} - ({x2}); \z
  y = a - (s > 0 ? s : -s); z = %d/sqrt(2) - (d > 0 ? d : -d); y = -(y < z ? y : z)"
local OSCILLATOR = "w = sqrt(({c1} + {c2})/{m}); z = 2*{F}/({m}*w*w)*sin(w*{t}/2); \z
  y = (z > 0 ? z : -z) - 3*{r}"
local SPRINGS = "m 1 0.05 NA norm\nc1 1 0.1 NA norm\nc2 0.1 0.01 NA norm\nr 0.5 0.05 NA norm\n\z
  t 1 0.2 NA norm\nF 0.6 0.1 NA norm\n"
local FLOOD = "y = {Zv} + ({Q}/({B}*{Ks}*sqrt(({Zm} - {Zv})/{L})))^0.6 - {Hd} - {Cb}"
local DYKE = "return fn.flood().inputs\n"

-- The probabilities are from `peers/questions.py truth`.
local CASES = {
  {
    name = "four-branch, k = 6",
    code = BRANCHES:format(6),
    inputs = STANDARD,
    above = 0,
    p = 4.457e-3,
  },
  {
    name = "four-branch, k = 7",
    code = BRANCHES:format(7),
    inputs = STANDARD,
    above = 0,
    p = 2.22e-3,
  },
  {
    name = "four-branch, rare",
    code = BRANCHES:format(7),
    inputs = STANDARD,
    above = 1,
    p = 6.39e-5,
  },
  { name = "oscillator", code = OSCILLATOR, inputs = SPRINGS, above = -0.17, p = 1.666e-4 },
  { name = "oscillator, rare", code = OSCILLATOR, inputs = SPRINGS, above = 0, p = 9.1e-6 },
  { name = "flood", code = FLOOD, inputs = DYKE, above = -7.25, p = 1.080e-3 },
  { name = "flood, rare", code = FLOOD, inputs = DYKE, above = -5.8, p = 8.20e-6 },
}

---@param case table
---@param seed integer
---@return table event as in the JSON
---@return integer runs
local function estimate(case, seed)
  local stem = os.tmpname()
  local inputs_path = stem .. (case.inputs == DYKE and ".lua" or ".txt")
  local file = assert(io.open(inputs_path, "w"))
  file:write(case.inputs):close()
  local program = ('BEGIN { %s; printf "%%.17g", y }'):format(case.code)
  local words = {
    require("sobolab.bind.keeper").real_path("/proc/self/exe"),
    "run",
    "--inputs=" .. inputs_path,
    "-n" .. RUNS,
    "-o=" .. stem .. ".csv",
    "--command=" .. shell_words.join { "awk", program },
    "--above=" .. case.above,
    "--tolerance=0.1",
    "--seed=" .. seed,
    "--threads=1",
    "--format=json",
  }
  local pipe <close> = assert(io.popen(shell_words.join(words) .. " 2>/dev/null"))
  local found = json.decode(pipe:read("a"))
  os.execute(
    shell_words.join { "rm", "-r", stem, inputs_path, stem .. ".csv", stem .. ".csv.runs" }
  )
  return found.outputs[1].event, found.rows
end

for _, case in ipairs(CASES) do
  for seed = 1, case.name:find(arg[2] or "", 1, true) and tonumber(arg[1] or 3) or 0 do
    local event, runs = estimate(case, seed)
    print(
      ("%-20s seed %d: %3d runs, error %+6.1f%%, interval %+6.1f%% to %+6.1f%%"):format(
        case.name,
        seed,
        runs,
        100 * (event.probability / case.p - 1),
        100 * (event.probability_lo / case.p - 1),
        100 * (event.probability_hi / case.p - 1)
      )
    )
    io.stdout:flush()
  end
end
