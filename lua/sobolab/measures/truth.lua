-- The true indices of a model: its closed form, or else a quasi-random reference.
local arrays = require "sobolab.bind.array"
local clamp = require "sobolab.base.clamp"
local dgsm = require "sobolab.measures.dgsm"
local exact = require "sobolab.measures.exact"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local model = require "sobolab.models.model"
local result_type = require "sobolab.measures.result"
local sobol = require "sobolab.measures.sobol"
local text = require "sobolab.base.text"

local truth = {}

local SOBOL_DIMENSIONS = require("sobolab.bind.pick_freeze").sobol_dimensions
local MOST_RUNS, MOST_SECONDS, TRIAL_ROWS = 1 << 24, 20, 64
local FEWEST_ROWS, FEWEST_CROSSED_ROWS = 256, 16
local MOST_CROSSED = 12 -- inputs that matter, for the orders above the first

---The most even design that the model's inputs fit.
---@param f Model|{inputs: Inputs}
---@return "sobol"|"random"
function truth.design(f)
  return #f.inputs <= SOBOL_DIMENSIONS and "sobol" or "random"
end

-- How many runs a reference may take: fewer of a Lua model, and fewer still of a slow one.
local function affordable_runs(f)
  local runs = MOST_RUNS / math.max(#f.inputs / 64, 1)
  if f.handle then
    return runs
  end
  local rows, seconds = f.inputs:sample(TRIAL_ROWS, { seed = 1 }), math.huge
  for _ = 1, 3 do
    local started = job.now()
    model.evaluate_finite(f, rows.columns)
    seconds = math.min(seconds, (job.now() - started) / TRIAL_ROWS)
  end
  return math.min(runs / 16, MOST_SECONDS / seconds)
end

local function power_of_two(most)
  return 1 << math.floor(math.log(math.max(most, 1), 2))
end

-- The outputs at all 2^k rows that take each of k inputs from one of two samples.
local function crossed_outputs(f, crossed, count)
  local width = #f.inputs
  local names, dists = {}, {}
  for position = 1, width + #crossed do
    names[position], dists[position] =
      tostring(position), f.inputs.dists[crossed[position - width] or position]
  end
  local both = inputs.new(names, dists)
  local samples = both:sample(count, { design = truth.design { inputs = both }, seed = 1 }).columns
  local outputs, columns = {}, lists.copy(samples, width)
  for corner = 0, (1 << #crossed) - 1 do
    for bit, input in ipairs(crossed) do
      columns[input] = samples[corner >> bit - 1 & 1 == 0 and input or width + bit]
    end
    outputs[corner] = model.evaluate_finite(f, columns)
  end
  return outputs
end

local function binomial(n, k)
  local ways = 1
  for i = 1, k do
    ways = ways * (n - k + i) / i
  end
  return ways
end

-- The variance V_k of each order. The Walsh-Hadamard transform w of the crossed outputs has
-- E[sum of w_u^2 over sets u of size k] = sum over j >= k of binomial(j, k) V_j / 2^j.
local function order_variances(f, crossed, count)
  local walsh, sums, sizes = crossed_outputs(f, crossed, count), {}, { [0] = 0 }
  for bit = 0, #crossed - 1 do
    for corner = 0, #walsh do
      local other = corner | 1 << bit
      if other ~= corner then
        walsh[corner], walsh[other] = walsh[corner] + walsh[other], walsh[corner] - walsh[other]
      end
    end
    job.checkpoint()
  end
  for set = 1, #walsh do
    sizes[set] = sizes[set >> 1] + (set & 1)
    sums[sizes[set]] = (sums[sizes[set]] or 0) + (walsh[set] ^ 2):mean() / 4 ^ #crossed
  end
  local variances = {}
  for k = #crossed, 1, -1 do
    for j = k + 1, #crossed do
      sums[k] = sums[k] - binomial(j, k) * variances[j] / 2 ^ j
    end
    variances[k] = sums[k] * 2 ^ k
  end
  return variances
end

-- R_1 is the sum of S, the orders from 3 are sampled, and R_2 is the rest.
local function orders_of(f, found, runs)
  local crossed = {}
  for position, total in ipairs(found.total) do
    crossed[#crossed + 1] = total ~= 0 and position or nil
  end
  local orders = { math.min(arrays.new(found.first):sum(), 1) }
  local count = power_of_two(runs / 8 / 2 ^ #crossed)
  if #crossed > MOST_CROSSED or count < FEWEST_CROSSED_ROWS or f.inputs.groups.of_input then
    return orders
  end
  local variances, rest = #crossed > 2 and order_variances(f, crossed, count) or {}, 1 - orders[1]
  for k = 2, #f.inputs do
    orders[k] = k > 2 and math.max(variances[k] or 0, 0) / found.variance or 0
    rest = rest - orders[k]
  end
  orders[2] = orders[2] and math.max(rest, 0)
  return orders
end

local function reference(f)
  local runs = affordable_runs(f)
  local rows = math.max(power_of_two(runs / (2 * #f.inputs + 2)), FEWEST_ROWS)
  local correlated = f.inputs.correlation
  local found = sobol(
    f,
    correlated and { n = math.max(rows // 32, FEWEST_ROWS), seed = 1 }
      or { method = "azzini", n = rows, seed = 1 }
  )
  found.accuracy = 0
  for _, shares in ipairs(found.measures) do
    for position, share in ipairs(shares.value) do
      found.accuracy = math.max(found.accuracy, shares.high[position] - share)
      shares.value[position] = clamp(share, 0, 1)
    end
    shares.low, shares.high = nil, nil
    measure.write(found, shares.key, shares)
  end
  found.method = "quasi-random reference"
  found.orders = not correlated and orders_of(f, found, runs) or nil
  found.notes = {
    ("There is no closed form. From %s, these are good to about %s."):format(
      text.count(found.runs, "run"),
      text.number(found.accuracy, 1)
    ),
  }
  return result_type.new(found)
end

-- A model with no slopes, such as a forest, still has its indices.
local function derivatives_of(f, rows)
  local finished, outcome = pcall(dgsm, f, { n = rows, seed = 1 })
  if failure.is_external(outcome) then
    error(outcome, 0)
  end
  return finished and outcome or nil
end

---What `f:truth()` does.
---@param f Model
---@return Indices
function truth.of(f)
  local stage <close> = job.stage("true indices")
  local found = exact.applies(f) and exact.indices(f)
  if not found or found.rounding > exact.MOST_ROUNDING then
    found = reference(f)
  end
  stage.fraction = 0.8
  found.derivatives = derivatives_of(f, found.n and found.n // 8)
  found.accuracy = found.accuracy or found.rounding
  if (f.noise or 0) > 0 then
    found.noise_share = f.noise ^ 2 / (found.variance + f.noise ^ 2)
    local note = "These leave out the noise, which is %.1f%% of the variance of a sample's output."
    table.insert(found.notes, note:format(100 * found.noise_share))
  end
  return found
end

return truth
