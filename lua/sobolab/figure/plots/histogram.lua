-- Counts in bins or categories.
local arrays = require "sobolab.bind.array"
local axis = require "sobolab.figure.axis"
local check = require "sobolab.base.check"
local numbers = require "sobolab.bind.series"
local source = require "sobolab.figure.source"

local OPTIONS = { bins = check.integer(1, 2000), density = check.boolean }

-- Even on the axis. By default they are round numbers, about as many as Rice's rule gives.
local function edges_for(pieces, options, log)
  local low, high, count = math.huge, -math.huge, 1
  for _, piece in ipairs(pieces) do
    local least, most = numbers.extent(piece.y, log)
    low, high = math.min(low, least or low), math.max(high, most or high)
    count = math.max(count, #piece.y)
  end
  local range = axis.new(
    { low = low <= high and low or nil, high = low <= high and high or nil, log = log },
    options.xlim,
    0
  )
  low, high = range.low, range.high
  local bins = options.bins or math.min(math.ceil(2.5 * count ^ (1 / 3)), 70)
  if not (log or options.bins or options.xlim) then
    local step = axis.round_step((high - low) / bins / 1.3)
    bins = math.max(math.ceil(high / step) - math.floor(low / step), 1)
    low, high =
      math.min(low, math.floor(low / step) * step), math.max(high, math.ceil(high / step) * step)
  elseif log then
    low, high = low * (1 - 1e-12), high * (1 + 1e-12)
  end
  local edges = { [bins + 1] = high }
  for bin = 0, bins - 1 do
    edges[bin + 1] = log and low * (high / low) ^ (bin / bins) or low + (high - low) * bin / bins
  end
  return edges
end

-- One series has a bar at each bin's middle; several have outlines, so that none hides another.
local function fill_bins(piece, edges, options, log, outlined)
  local counts, x, y, total = numbers.tally(piece.y, edges), {}, {}, 0
  for _, count in ipairs(counts) do
    total = total + count
  end
  for bin, count in ipairs(counts) do
    local left, right = edges[bin], edges[bin + 1]
    count = options.density and count / total / (right - left) or count
    local middle = log and math.sqrt(left * right) or (left + right) / 2
    for _, place in ipairs(outlined and { left, right } or { middle }) do
      x[#x + 1], y[#x + 1] = place, count
    end
  end
  piece.x, piece.y, piece.touching = arrays.new(x), arrays.new(y), true
end

local function count_categories(piece)
  local _, groups = numbers.split(piece.y, #piece.y)
  local rows, counts = {}, {}
  for position, group in ipairs(groups) do
    rows[position], counts[position] = group.rows[1], #group.rows
  end
  piece.x, piece.y = piece.y:take(rows), arrays.new(counts)
end

---@param data Table|Array|table
---@param options? table
---@return Figure
return function(data, options)
  data, options =
    data, select(3, source.arguments("plot.histogram", { data, nil, options }, OPTIONS))
  local count_label = options.ylabel or options.density and "density" or "count"
  options.y, options.x, options.ylabel = options.x and { options.x } or options.y, nil, nil
  local pieces = source.pieces("plot.histogram", data, nil, options)
  options.xlabel, options.ylabel = options.xlabel or options.ylabel, count_label
  local log, outlined = (options.log or ""):find("x") ~= nil, false
  for _, piece in ipairs(pieces) do
    options.horizontal = options.horizontal or piece.y:levels() ~= nil
    outlined = outlined or piece.name ~= pieces[1].name
  end
  local edges = edges_for(pieces, options, log)
  for _, piece in ipairs(pieces) do
    if options.horizontal then
      count_categories(piece)
    else
      fill_bins(piece, edges, options, log, outlined)
    end
  end
  return source.figure(pieces, outlined and not options.horizontal and "line" or "bars", options)
end
