-- Sobol' indices as a result, whichever method found them.
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local named = require "sobolab.data.named"
local text = require "sobolab.base.text"

local indices = {}

---@class Indices shares of variance for each input or group; what a method does not give is nil
---@field title string what they are the indices of
---@field method string
---@field names string[]
---@field first Named first-order indices S
---@field total? Named total indices T
---@field first_lo? Named with first_hi, total_lo and total_hi: the ends of the intervals
---@field level? number the intervals' confidence level
---@field shapley? Named
---@field scaled Named S rescaled to sum to 1, for comparison with an additive fit
---@field orders? number[] R_k, the share of all interactions of k inputs
---@field pairs? {names: string[], second: number}[] pure interactions, largest first
---@field mean? number
---@field variance? number
---@field notes string[]
local Indices = { __name = "set of indices" }
Indices.__index = Indices

indices.class = Indices

local check_indices = check.instance(Indices, "a set of indices")

---The fields that hold an index or an end of its interval, for each input.
indices.SHARES = {
  "first",
  "first_lo",
  "first_hi",
  "total",
  "total_lo",
  "total_hi",
  "shapley",
  "shapley_lo",
  "shapley_hi",
}
local PER_INPUT = lists.concat(indices.SHARES, { "scaled" })

---Takes the fields as plain lists.
---@param fields table
---@return Indices
function indices.new(fields)
  local sum = 0
  for _, share in ipairs(fields.first) do
    sum = sum + share
  end
  fields.scaled, fields.notes = {}, fields.notes or {}
  for position, share in ipairs(fields.first) do
    fields.scaled[position] = sum > 0 and share / sum or 0
  end
  for _, key in ipairs(PER_INPUT) do
    fields[key] = named.new(fields.names, fields[key])
  end
  table.sort(fields.pairs or {}, function(a, b)
    if a.second ~= b.second then
      return a.second > b.second
    end
    return table.concat(a.names, "\0") < table.concat(b.names, "\0")
  end)
  return setmetatable(fields, Indices)
end

---The positions of the inputs, most important first: by total index where there is one, and by
---Shapley effect when the inputs are dependent.
---@return integer[]
---@usage sobol(fn.ishigami()):ranking()
function Indices:ranking()
  check_indices(self, "ranking: self")
  local key = self.dependent and self.shapley or self.total or self.first
  local order = lists.up_to(#self.names)
  table.sort(order, function(a, b)
    return key[a] > key[b] or key[a] == key[b] and a < b
  end)
  return order
end

---The pure interaction of two inputs.
---@param a string|integer
---@param b string|integer
---@return number?
---@usage sobol(fn.ishigami()):second("x1", "x3")
function Indices:second(a, b)
  check_indices(self, "second: self")
  a = self.names[named.position(self.names, a, "second")]
  b = self.names[named.position(self.names, b, "second")]
  for _, pair in ipairs(self.pairs or {}) do
    if pair.names[1] == a and pair.names[2] == b or pair.names[1] == b and pair.names[2] == a then
      return pair.second
    end
  end
  return self.pairs and 0.0
end

---For an analysis: about how many rows would bring its widest interval down to `width`, at the
---rate at which its fit now improves. Nil if a thousand times as many would not.
---@param width number
---@return integer?
---@usage analyze(fn.ishigami():sample(60)):rows_for(0.01)
function Indices:rows_for(width)
  check_indices(self, "rows_for: self")
  check.positive(width, "rows_for: the width")
  local now = self.forecast or failure.raise("rows_for: only the result of analyze can tell")
  local function width_at(growth)
    local misfit = growth ^ -now.rate
    local residual = now.noise + (1 - now.noise) * misfit
    return math.sqrt((now.sampling ^ 2 * residual + now.columns ^ 2) / growth)
      + now.model * misfit
      + now.lasting
  end
  local widest = 0
  for position, high in ipairs(self.total_hi) do
    widest = math.max(widest, high - self.total_lo[position])
  end
  for step = 0, 142 do
    if widest * width_at(1.05 ^ step) <= width * width_at(1) then
      return math.tointeger(tonumber(("%.2g"):format(self.rows * 1.05 ^ step)))
    end
  end
end

---Writes the result to a JSON file that `data.load` reads, with its surrogate if it has one.
---@param path string
---@usage sobol(fn.ishigami()):save("indices.json")
function Indices:save(path)
  require("sobolab.models.saved").save(check_indices(self, "save: self"), path)
end

local function share(value)
  return (("%.3f"):format(value):gsub("^%-(0%.000)$", "%1"))
end

local function header_and_rows(self, order, with_shapley)
  local rows = { { "input" } }
  for rank, position in ipairs(order) do
    rows[rank + 1] = { text.cut(text.safe(self.names[position]), 24) }
  end
  for _, key in ipairs { "first", "total", with_shapley and "shapley" or nil } do
    local values, low, high = self[key], self[key .. "_lo"], self[key .. "_hi"]
    table.insert(rows[1], values and (key == "shapley" and "Shapley" or key))
    table.insert(rows[1], low and ("%g%% interval"):format(100 * self.level))
    for rank, position in ipairs(order) do
      table.insert(rows[rank + 1], values and share(values[position]))
      table.insert(rows[rank + 1], low and share(low[position]) .. " - " .. share(high[position]))
    end
  end
  return rows
end

---The ranked table with bars, as lines that fit `width`; at most `most` inputs.
---@param self Indices
---@param width integer
---@param most? integer
---@return string[]
function indices.lines(self, width, most)
  local order, total = self:ranking(), self.total or self.first
  most = #order > (most or #order) + 1 and most or #order
  local shown = lists.copy(order, most)
  local lines = text.align(header_and_rows(self, shown, self.dependent or not self.first_lo))
  local used, longest = text.width(lines[1]), 1e-9
  local room = math.min(width - used - 2, 40)
  for _, position in ipairs(shown) do
    longest = math.max(longest, total[position], self.first[position])
  end
  for rank, position in ipairs(room >= 5 and shown or {}) do
    local bar = text.bar(self.first[position] / longest, total[position] / longest, room)
    lines[rank + 1] = lines[rank + 1] .. (bar ~= "" and "  " .. bar or "")
  end
  if room >= 16 and self.total then
    lines[1] = ("%s  %s first %s total"):format(lines[1], text.bar(1, 1, 1), text.bar(0, 1, 1))
  end
  if most < #order then
    local rest = 0
    for rank = most + 1, #order do
      rest = math.max(rest, total[order[rank]])
    end
    lines[#lines + 1] = ("%d more, none above %s"):format(#order - most, share(rest))
  end
  return lines
end

local function heading(self)
  if not self.q2 then
    return ("Sobol' indices of %s (%s)"):format(self.title, self.method)
  end
  return ("Shares of the variance of %s, from %s. Surrogate: %s. Held-out %s %s, unexplained \z
    %s."):format(
    self.title,
    text.count(self.rows, "row"),
    self.method,
    text.unicode and "Q²" or "Q2",
    (self.q2 > 0.999 and "%.5f" or "%.3f"):format(self.q2),
    share(self.unexplained)
  )
end

function Indices:__tostring()
  local width, height = text.terminal_width(1)
  width = math.min(width or 80, 110)
  local lines = {}
  text.add_wrapped(lines, "", heading(self), width)
  lines[#lines + 1] = self.verdict and ""
  local most = height and math.max(height - (self.verdict and 14 or 6), 10)
  for _, line in ipairs(indices.lines(self, width, most)) do
    lines[#lines + 1] = line
  end
  lines[#lines + 1] = self.verdict and ""
  for _, sentence in ipairs(self.verdict or {}) do
    text.add_wrapped(lines, "- ", sentence, width)
  end
  for _, note in ipairs(self.notes) do
    text.add_wrapped(lines, self.verdict and "Note: " or "", note, width)
  end
  return table.concat(lines, "\n")
end

---The width of the widest interval of any first or total index; 0 if there are none.
---@param found Indices
---@return number
function indices.widest_interval(found)
  local widest = 0
  for _, key in ipairs { "first", "total" } do
    for position, low in ipairs(found[key .. "_lo"] or {}) do
      widest = math.max(widest, found[key .. "_hi"][position] - low)
    end
  end
  return widest
end

return indices
