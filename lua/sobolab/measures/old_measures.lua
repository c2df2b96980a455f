-- Results that give a few measures for each input, in the output's own units.
local check = require "sobolab.base.check"
local lists = require "sobolab.base.lists"
local named = require "sobolab.data.named"
local text = require "sobolab.base.text"

local measures = {}

---@class Measures what `morris` and `dgsm` give: a list for each measure, by position or by name
---@field title string what they are the measures of
---@field method string
---@field names string[]
---@field notes string[]
local Measures = { __name = "set of measures" }
Measures.__index = Measures

measures.class = Measures

local check_measures = check.instance(Measures, "a set of measures")

---@param fields table with the measures as plain lists; KEY_lo and KEY_hi are an interval's ends
---@param layout {heading: string, rank_by: string, [integer]: {[1]: string, [2]: string,
---interval?: boolean}} the key and the printed name of each measure
---@return Measures
function measures.new(fields, layout)
  fields.layout, fields.notes = layout, fields.notes or {}
  for _, column in ipairs(layout) do
    for _, ending in ipairs { "", "_lo", "_hi" } do
      named.new(fields.names, fields[column[1] .. ending])
    end
  end
  return setmetatable(fields, Measures)
end

local function size(value)
  return value == value and value or -1
end

---The positions of the inputs, most important first.
---@return integer[]
---@usage morris(fn.ishigami()):ranking()
function Measures:ranking()
  check_measures(self, "ranking: self")
  local key = self[self.layout.rank_by]
  local order = lists.up_to(#self.names)
  table.sort(order, function(a, b)
    return size(key[a]) > size(key[b]) or size(key[a]) == size(key[b]) and a < b
  end)
  return order
end

---The measures as a table with a row for each input, to save or to plot.
---@return Table
---@usage morris(fn.ishigami()):table()
function Measures:table()
  check_measures(self, "table: self")
  local array = require "sobolab.data.array"
  local names, columns = { "input" }, { array.check(self.names, "names") }
  for _, column in ipairs(self.layout) do
    for _, key in ipairs { column[1], column[1] .. "_lo", column[1] .. "_hi" } do
      if self[key] then
        names[#names + 1], columns[#names + 1] = key, array.check(self[key], key)
      end
    end
  end
  return require("sobolab.data.table").new(names, columns)
end

local function number(value)
  return value == value and text.number(value, 4) or "-"
end

local function cells(self, order)
  local rows = { { "input" } }
  for rank, position in ipairs(order) do
    rows[rank + 1] = { text.cut(text.safe(self.names[position]), 24) }
  end
  for _, column in ipairs(self.layout) do
    local key = column[1]
    table.insert(rows[1], column[2])
    table.insert(rows[1], column.interval and ("%g%% interval"):format(100 * self.level) or nil)
    for rank, position in ipairs(order) do
      table.insert(rows[rank + 1], number(self[key][position]))
      if column.interval then
        local low, high = self[key .. "_lo"][position], self[key .. "_hi"][position]
        table.insert(rows[rank + 1], low == low and number(low) .. " - " .. number(high) or "-")
      end
    end
  end
  return rows
end

---The ranked table with bars, as lines that fit `width`; at most `most` inputs.
---@param self Measures
---@param width integer
---@param most? integer
---@return string[]
function measures.lines(self, width, most)
  local order, key = self:ranking(), self[self.layout.rank_by]
  most = #order > (most or #order) + 1 and most or #order
  local lines = text.align(cells(self, lists.copy(order, most)))
  local room = math.min(width - text.width(lines[1]) - 2, 40)
  for rank = 1, room >= 5 and most or 0 do
    local bar = text.bar(key[order[rank]] / key[order[1]], 0, room)
    lines[rank + 1] = lines[rank + 1] .. (bar ~= "" and "  " .. bar or "")
  end
  if most < #order then
    lines[#lines + 1] = ("%d more, none above %s"):format(
      #order - most,
      number(key[order[most + 1]])
    )
  end
  return lines
end

function Measures:__tostring()
  local width, height = text.terminal_width(1)
  local lines = measures.lines(self, width or 80, height and math.max(height - 6, 5))
  table.insert(
    lines,
    1,
    text.safe(("%s of %s (%s)"):format(self.layout.heading, self.title, self.method))
  )
  for _, note in ipairs(self.notes) do
    lines[#lines + 1] = table.concat(text.wrap(text.safe(note), width or 80), "\n")
  end
  return table.concat(lines, "\n")
end

return measures
