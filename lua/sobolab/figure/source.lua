-- From the arguments of a plot function to plain series: which columns, split by what, called what.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local figure = require "sobolab.figure.figure"
local maps = require "sobolab.base.maps"
local numbers = require "sobolab.bind.series"
local style = require "sobolab.figure.style"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local source = {}

local MOST_SERIES = 64

local function column_key(value, label)
  return type(value) == "string" and value or array.check(value, label)
end

local function column_keys(value, label)
  return type(value) == "table" and check.list(check.string)(value, label)
    or { column_key(value, label) }
end

local SHARED = {
  x = column_key,
  y = column_keys,
  by = column_key,
  panel = column_key,
  name = check.string,
  color = style.check_color,
}

---Checkers for options that give the ends of a band or of error bars.
source.interval = { low = column_key, high = column_key }
source.column_key = column_key

---Whether a value can be called, as a function or a model can.
---@param value any
---@return boolean
function source.is_function(value)
  local meta = getmetatable(value)
  return type(value) == "function" or type(meta) == "table" and meta.__call ~= nil
end

local function is_options(value)
  return type(value) == "table" and not getmetatable(value) and value[1] == nil
end

---Sorts out (data, options) and (x, y, options), and checks the options.
---@param label string
---@param arguments table packed
---@param ... table<string, Checker> the function's own options
---@return any first
---@return any? second
---@return table options
function source.arguments(label, arguments, ...)
  local first, second, given = table.unpack(arguments, 1, 3)
  if given == nil and is_options(second) then
    second, given = nil, second
  end
  local checkers = {}
  for _, group in ipairs { figure.options, SHARED, ... } do
    maps.update(checkers, group)
  end
  return first, second, check.options(given, checkers, label)
end

local function sorted_keys(map, label)
  local names = {}
  for name in pairs(map) do
    names[#names + 1] = check.string(name, label .. ": a column's name")
  end
  table.sort(names)
  return names
end

-- The data as a table of runs, with `x` and `y` filled in where the data imply them.
local function as_table(label, first, second, options)
  local meta = getmetatable(first)
  if tables.is(first) and second == nil then
    return first
  elseif second ~= nil then
    options.x = array.check(first, label .. ": x")
    options.y = { array.check(second, label .. ": y") }
  elseif type(meta) == "table" and meta.__name == "named list" then
    options.x, options.y = array.check(meta.names, label), { array.check(first, label) }
  elseif is_options(first) and next(first) then
    local names, columns = sorted_keys(first, label), {}
    local single = type(first[names[1]]) == "number"
    for position, name in ipairs(names) do
      local value = first[name]
      columns[position] = (single and check.number() or array.check)(value, label .. ": " .. name)
    end
    if not single then
      options.y = options.y or not options.x and names or nil
      return tables.new(names, columns)
    end
    options.x, options.y = array.check(names, label), { array.check(columns, label) }
  else
    options.y = { array.check(first, label .. ": the data") }
  end
  return tables.new({}, {})
end

local function default_y(label, runs, options)
  local others = {}
  for _, name in ipairs(runs.names) do
    local used = name == options.x or name == options.by or name == options.panel
    others[#others + 1] = not used and name or nil
  end
  local outputs = runs.declared.y or runs.roles.y
  return outputs and { outputs[1] }
    or #others == 1 and others
    or failure.raise("%s: say which column is y%s", label, check.hint("", others))
end

-- Splits each piece into one for each value of its column `key`, which becomes its `field`.
local function split(label, pieces, key, name, field)
  local parts = {}
  for _, piece in ipairs(pieces) do
    local column = piece[key]
    local _, groups = numbers.split(column, MOST_SERIES)
    if not groups then
      failure.raise("%s: %s has more than %d different values", label, name or key, MOST_SERIES)
    end
    for _, group in ipairs(groups) do
      local part, value = {}, column[group.rows[1]]
      for own, content in pairs(piece) do
        part[own] = array.is(content) and content:take(group.rows) or content
      end
      value = math.type(value) and (name and name .. " = " or "") .. text.number(value, 6) or value
      part[field] = part[field] and part[field] .. ", " .. value or value
      parts[#parts + 1] = part
    end
  end
  return parts
end

local function name_of(key)
  return type(key) == "string" and key or nil
end

---One piece for each y column, category of `by` and panel. A piece has the arrays `x` (positions
---from 1 if none is given), `y` and any of `low`, `high` and `labels`. Fills in the axes' labels.
---@param label string
---@param first any
---@param second any
---@param options table
---@return table[] pieces
function source.pieces(label, first, second, options)
  local runs, pieces = as_table(label, first, second, options), {}
  local function column(key)
    return type(key) == "string" and runs:column(key) or key
  end
  local ys = options.y or default_y(label, runs, options)
  if (options.low == nil) ~= (options.high == nil) or #ys == 0 then
    failure.raise("%s: %s", label, #ys == 0 and "y names no column" or "give both low and high")
  end
  for position, key in ipairs(ys) do
    local piece = { y = column(key), name = #ys > 1 and key or nil, color = options.color }
    for _, role in ipairs { "x", "low", "high", "labels", "by", "panel" } do
      piece[role] = column(options[role])
      if piece[role] and #piece[role] ~= #piece.y then
        failure.raise("%s: %s has %d values, but y has %d", label, role, #piece[role], #piece.y)
      end
    end
    piece.x = piece.x or arrays.steps(#piece.y, 1, 1)
    pieces[position] = piece
  end
  pieces = options.panel and split(label, pieces, "panel", name_of(options.panel), "title")
    or pieces
  pieces = options.by and split(label, pieces, "by", name_of(options.by), "name") or pieces
  for _, piece in ipairs(pieces) do
    piece.implied = not (piece.name or options.name)
    piece.name = options.name and piece.name and options.name .. ", " .. piece.name
      or piece.name
      or options.name
      or name_of(ys[1])
  end
  options.xlabel = options.xlabel or name_of(options.x)
  options.ylabel = options.ylabel or #ys == 1 and name_of(ys[1]) or nil
  return pieces
end

---Raises unless the piece's y holds numbers.
---@param label string
---@param piece table
function source.require_numbers(label, piece)
  if piece.y:levels() then
    failure.raise("%s: %s holds categories, not numbers", label, piece.name or "y")
  end
end

---Replaces the piece's rows by one for each distinct x, in order. `fields` names the statistic of
---that x's values that each array takes. False if there are more than `most` distinct x.
---@param piece table
---@param fields table<string, string>
---@param most integer
---@return boolean
function source.summarize(piece, fields, most)
  local _, groups = numbers.split(piece.x, most)
  local rows, summaries = {}, {}
  for _, group in ipairs(groups or {}) do
    local summary = numbers.describe(piece.y:take(group.rows))
    if summary then
      rows[#rows + 1], summaries[#rows + 1] = group.rows[1], summary
    end
  end
  for key, statistic in pairs(groups and fields or {}) do
    local values = {}
    for position, summary in ipairs(summaries) do
      values[position] = summary[statistic]
    end
    piece[key] = statistic == "outliers" and values or arrays.new(values)
  end
  piece.x = groups and piece.x:take(rows) or piece.x
  return groups ~= nil
end

---Puts the piece's rows in order of x. Where values of x repeat, y becomes their mean, with the
---middle 80% as `low` and `high`.
---@param piece table
function source.average(piece)
  local order, groups = numbers.split(piece.x, 5000)
  if groups and #groups < #order and not piece.low then
    source.summarize(piece, { y = "mean", low = "first_decile", high = "last_decile" }, #groups)
    return
  end
  for _, key in ipairs { "x", "y", "low", "high" } do
    piece[key] = piece[key] and piece[key]:take(order)
  end
end

---The figure of the pieces, each drawn with `mark`; it has panels if they have titles.
---@param pieces table[]
---@param mark string
---@param options table
---@return Figure
function source.figure(pieces, mark, options)
  local titles, members = {}, {}
  for _, piece in ipairs(pieces) do
    piece.mark, piece.by, piece.panel = mark, nil, nil
    if piece.title and not members[piece.title] then
      titles[#titles + 1], members[piece.title] = piece.title, {}
    end
    table.insert(members[piece.title] or {}, piece)
  end
  if not titles[1] then
    return figure.new(pieces, options)
  end
  local panels = {}
  for position, title in ipairs(titles) do
    panels[position] = figure.new(members[title], options):with { title = title }
  end
  return figure.of_panels(panels, { title = options.title })
end

return source
