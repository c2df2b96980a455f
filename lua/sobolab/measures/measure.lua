-- The measures that a result may carry. Every writer works from this list, so a new measure needs
-- an entry here and something that estimates it.
local measure = {}

---@class MeasureKind
---@field key string its field in a result, and its column in CSV and JSON
---@field label string heads its column in a printed table
---@field title string
---@field family string heads a result that it ranks
---@field share? boolean a share of the variance, and not in the output's units
---@field bounded? boolean no share, but likewise at most 1 in size
---@field standard? boolean files list it even where a method does not give it
---@field rank? integer the highest among a result's major measures orders its inputs
---@field minor? boolean|"if independent"|"beside shares" it gives way where room is short
---@field style? {color?: string, shaded?: boolean} of its bars

---@class Estimate one value for each input, and the ends of its interval if it has one
---@field value number[]
---@field low? number[]
---@field high? number[]

---@class Measure: Estimate, MeasureKind

local SOBOL, MORRIS, SLOPES = "Sobol' indices", "Morris measures", "Derivative measures"
local OTHER = "Sensitivity measures"

---In the order of their columns.
---@type MeasureKind[]
measure.kinds = {
  { key = "absolute", label = "E|df/dx|", title = "mean size of the slope", family = SLOPES },
  { key = "squared", label = "E(df/dx)^2", title = "mean square of the slope", family = SLOPES },
  { key = "index", label = "D", title = "D", family = SLOPES, rank = 4 },
  {
    key = "first",
    label = "first",
    title = "first-order index",
    family = SOBOL,
    share = true,
    standard = true,
    rank = 1,
  },
  {
    key = "total",
    label = "total",
    title = "total index",
    family = SOBOL,
    share = true,
    standard = true,
    rank = 2,
    style = { shaded = true },
  },
  {
    key = "shapley",
    label = "Shapley",
    title = "Shapley effect",
    family = SOBOL,
    share = true,
    standard = true,
    rank = 3,
    minor = "if independent",
    style = { color = "green" },
  },
  {
    key = "delta",
    label = "delta",
    title = "Borgonovo's delta",
    family = OTHER,
    bounded = true,
    minor = "beside shares",
  },
  {
    key = "pawn",
    label = "PAWN",
    title = "PAWN",
    family = OTHER,
    bounded = true,
    minor = "beside shares",
  },
  {
    key = "prcc",
    label = "PRCC",
    title = "partial rank correlation",
    family = OTHER,
    bounded = true,
    minor = "beside shares",
  },
  { key = "bound", label = "bound on total", title = "bound on the total index", family = SLOPES },
  { key = "swing", label = "swing", title = "swing", family = "One-at-a-time effects", rank = 4 },
  { key = "mu_star", label = "mu*", title = "mu*", family = MORRIS, rank = 4 },
  { key = "mu", label = "mu", title = "mu", family = MORRIS, minor = true },
  { key = "sigma", label = "sigma", title = "sigma", family = MORRIS, minor = true },
}

---The names under which users and files see a measure's value, low end and high end.
---@param key string
---@return string[]
function measure.field_names(key)
  return { key, key .. "_lo", key .. "_hi" }
end

---@param holder table with fields under those names
---@param key string
---@return Estimate? nil if it has no such value
function measure.read(holder, key)
  local value, low, high = table.unpack(measure.field_names(key))
  return holder[value] and { value = holder[value], low = holder[low], high = holder[high] }
end

---@param holder table gains the fields
---@param key string
---@param estimate {value: any, low: any, high: any} of each input, or of one quantity
---@return table holder
function measure.write(holder, key, estimate)
  local value, low, high = table.unpack(measure.field_names(key))
  holder[value], holder[low], holder[high] = estimate.value, estimate.low, estimate.high
  return holder
end

---@param count integer
---@param at fun(position: integer): number, number?, number? a value and its interval's ends
---@return Estimate
function measure.collect(count, at)
  local value, low, high = {}, {}, {}
  for position = 1, count do
    value[position], low[position], high[position] = at(position)
  end
  return { value = value, low = low[1] and low, high = high[1] and high }
end

return measure
