-- A result's measures as rows of text, for the terminal and the report.
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"

local cells = {}

---@param kind MeasureKind
---@param value number
---@return string
function cells.number(kind, value)
  if value ~= value then
    return "-"
  elseif kind.share or kind.bounded then
    return (("%.3f"):format(value):gsub("^%-(0%.000)$", "%1"))
  end
  return text.number(value, 4)
end

---@class CellColumn
---@field heading string
---@field is_interval? boolean
---@field cells string[] one for each input shown

---@param found Indices|{measures: Measure[], level: number}
---@param order integer[] the inputs to show
---@param style {brief: boolean, dash: string} brief leaves out the minor measures' intervals, and
---beside other intervals the minor shares too
---@return CellColumn[]
function cells.columns(found, order, style)
  local columns = {}
  for _, own in ipairs(found.measures) do
    local is_cut = style.brief and own.minor
    if not (is_cut and own.share and found.measures[1].low) then
      local values = lists.map(order, function(position)
        return cells.number(own, own.value[position])
      end)
      table.insert(columns, { heading = own.label, cells = values })
    end
    if own.low and not is_cut then
      local intervals = lists.map(order, function(position)
        local low, high = own.low[position], own.high[position]
        return low == low and cells.number(own, low) .. style.dash .. cells.number(own, high) or "-"
      end)
      local heading = ("%g%% interval"):format(100 * found.level)
      table.insert(columns, { heading = heading, is_interval = true, cells = intervals })
    end
  end
  return columns
end

return cells
