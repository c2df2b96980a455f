-- The numbers behind a figure, as one long table.
local array = require "sobolab.data.array"
local job = require "sobolab.base.job"
local tables = require "sobolab.data.table"

local KEYS = { "x", "y", "z", "low", "lower", "upper", "high", "truth" }
local ORDER = { "panel", "series", "label", "x_name", "y_name", table.unpack(KEYS) }

local function add_row(rows, fields)
  rows.count = rows.count + 1
  for key, value in pairs(fields) do
    key = type(value) == "string" and (key == "x" or key == "y") and key .. "_name" or key
    rows[key] = rows[key] or {}
    rows[key][rows.count] = value
  end
  if rows.count % 4096 == 0 then
    job.checkpoint()
  end
end

local function add_series(rows, series, panel)
  local name = series.name or series.mark == "rule" and "reference" or nil
  for row = 1, #(series.y or series.x) do
    local fields = { panel = panel, series = name, label = series.labels and series.labels[row] }
    for _, key in ipairs(KEYS) do
      fields[key] = series[key] and series[key][row]
    end
    for column = 1, series.z and #series.x or 1 do
      if series.z then
        fields.x, fields.z = series.x[column], series.z[row][column]
      end
      add_row(rows, fields)
    end
  end
end

local function add_figure(rows, figure, panel)
  for position, inner in ipairs(figure.panels or {}) do
    add_figure(rows, inner, inner.title or (panel and panel .. "." or "") .. position)
  end
  for _, series in ipairs(figure.series or {}) do
    add_series(rows, series, panel)
  end
end

---@param figure Figure
---@return Table
return function(figure)
  local rows, names, columns = { count = 0 }, {}, {}
  add_figure(rows, figure)
  for _, name in ipairs(ORDER) do
    local values = rows[name]
    if values then
      for row = 1, rows.count do
        values[row] = values[row] or 0 / 0
      end
      names[#names + 1], columns[#names + 1] = name, array.check(values, name)
    end
  end
  return tables.new(names, columns)
end
