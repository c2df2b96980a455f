-- The one type of result, whichever method found it: a list of measures of each input.
local check = require "sobolab.base.check"
local extensions = require "sobolab.base.extensions"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local measure = require "sobolab.measures.measure"
local named = require "sobolab.data.named"

local result = {}

---@class Indices measures of each input or group; what a method does not give is nil
---@field title string what they are the indices of
---@field method string
---@field names string[]
---@field measures Measure[] all that it has, each with `key`, `value`, `low` and `high`
---@field first Named first-order indices S
---@field total? Named total indices T
---@field first_lo? Named with first_hi, total_lo and total_hi: the ends of the intervals
---@field level? number the intervals' confidence level
---@field interval? string what the intervals are, if they are not confidence intervals
---@field shapley? Named
---@field scaled Named S rescaled to sum to 1, for comparison with an additive fit
---@field orders? number[] R_k, the share of all interactions of k inputs
---@field pairs? {names: string[], second: number}[] pure interactions, largest first
---@field mean? number
---@field variance? number
---@field notes string[]
---@field [string] any what one method adds
local Indices = {}
local meta = { __name = "set of indices" }

---@class Measures: Indices what `morris` and `dgsm` give: the same type, with other measures

result.check = check.instance(meta, "a set of indices")

---@param value any
---@return boolean
function result.is(value)
  return getmetatable(value) == meta
end

---@param shares number[]
---@return number[]
local function scaled_to_one(shares)
  local sum = 0
  for _, share in ipairs(shares) do
    sum = sum + share
  end
  return lists.map(shares, function(share)
    return sum > 0 and share / sum or 0
  end)
end

---@param a {names: string[], second: number}
---@param b {names: string[], second: number}
---@return boolean
local function is_stronger(a, b)
  if a.second ~= b.second then
    return a.second > b.second
  end
  return table.concat(a.names, "\0") < table.concat(b.names, "\0")
end

---@param fields table with `names`, `title` and `method`; it becomes the result
---@param estimates? table<string, Estimate> by key; by default, those among the fields
---@return Indices
function result.new(fields, estimates)
  fields.measures, fields.notes = {}, fields.notes or {}
  for _, kind in ipairs(measure.kinds) do
    local estimate = estimates and estimates[kind.key] or measure.read(fields, kind.key)
    if estimate then
      local own = maps.copy(kind)
      for _, part in ipairs { "value", "low", "high" } do
        own[part] = named.new(fields.names, estimate[part])
      end
      if kind.minor == "if independent" then
        own.minor = not fields.dependent
      elseif kind.minor == "beside shares" then
        own.minor = fields.first ~= nil
      end
      table.insert(fields.measures, own)
      measure.write(fields, kind.key, own)
    end
  end
  fields.scaled = fields.first and named.new(fields.names, scaled_to_one(fields.first))
  table.sort(fields.pairs or {}, is_stronger)
  return setmetatable(fields, meta)
end

---@param found Indices
---@param key string
---@return Measure?
function result.measure(found, key)
  for _, own in ipairs(found.measures) do
    if own.key == key then
      return own
    end
  end
end

---The measure that ranks the inputs.
---@param found Indices
---@return Measure
function result.leading(found)
  local best = found.measures[1]
  for _, own in ipairs(found.measures) do
    if not own.minor and (own.rank or 0) > (best.rank or 0) then
      best = own
    end
  end
  return best
end

---The width of the widest interval of those measures; 0 if they have none.
---@param found Indices
---@param ... string their keys
---@return number
function result.widest_interval(found, ...)
  local widest = 0
  for _, key in ipairs { ... } do
    local own = result.measure(found, key)
    for position, low in ipairs(own and own.low or {}) do
      widest = math.max(widest, own and own.high[position] - low or 0)
    end
  end
  return widest
end

---The positions of the inputs, most important first: by total index where there is one, by Shapley
---effect when the inputs are dependent, and by mu* or D for `morris` and `dgsm`.
---@return integer[]
---@usage sobol(fn.ishigami()):ranking()
function Indices:ranking()
  local values = result.leading(result.check(self, "ranking: self")).value
  return lists.sorted_by(lists.up_to(#self.names), function(position)
    local value = values[position]
    return value == value and -value or math.huge
  end)
end

---The pure interaction of two inputs.
---@param a string|integer
---@param b string|integer
---@return number?
---@usage sobol(fn.ishigami()):second("x1", "x3")
function Indices:second(a, b)
  result.check(self, "second: self")
  a = self.names[named.position(self.names, a, "second")]
  b = self.names[named.position(self.names, b, "second")]
  for _, pair in ipairs(self.pairs or {}) do
    if pair.names[1] == a and pair.names[2] == b or pair.names[1] == b and pair.names[2] == a then
      return pair.second
    end
  end
  return self.pairs and 0.0
end

---For an analysis: about how many rows would bring its widest interval down to `width`. The part
---due to noise falls as the root of the rows, and the fit's own in step with them. Nil if
---a thousand times as many would not.
---@param width number
---@return integer?
---@usage analyze(fn.ishigami():sample(60)):rows_for(0.01)
function Indices:rows_for(width)
  result.check(self, "rows_for: self")
  check.positive(width, "rows_for: the width")
  local now = self.forecast or failure.raise("rows_for: only the result of analyze can tell")
  ---@param growth number
  ---@return number
  local function width_at(growth)
    return math.sqrt((now.sampling ^ 2 + now.columns ^ 2) / growth + (now.model / growth) ^ 2)
  end
  local widest = result.widest_interval(self, "total")
  for step = 0, 142 do
    if widest * width_at(1.05 ^ step) <= width * width_at(1) then
      return math.tointeger(tonumber(("%.2g"):format(self.rows * 1.05 ^ step)))
    end
  end
end

---@param _ Indices
---@param key any
---@return any
function meta.__index(_, key)
  return Indices[key] or extensions.find("Indices", key)
end

---@param self Indices
---@return string
function meta.__tostring(self)
  return extensions.find("Indices", "__tostring")(self)
end

return result
