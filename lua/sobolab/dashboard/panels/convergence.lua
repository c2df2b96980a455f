-- The errors as n grows: their mean and range over the replicates, and the fitted rate.
local arrays = require "sobolab.bind.array"
local figure = require "sobolab.figure"
local style = require "sobolab.figure.style"

local function curve(state, errors_at)
  local columns = { x = {}, y = {}, low = {}, high = {} }
  for step = 1, state:step() do
    local errors = errors_at(step)
    if errors then
      local row = #columns.x + 1
      columns.x[row], columns.y[row] = state.sizes[step], errors:mean()
      columns.low[row], columns.high[row] = errors:min(), errors:max()
    end
  end
  for key, values in pairs(columns) do
    columns[key] = arrays.new(values)
  end
  columns.mark = "line"
  return #columns.x > 0 and columns or nil
end

-- The slope of log error against log n.
local function rate(series)
  return #series.x >= 3 and series.y:min() > 0 and (series.x:log():line(series.y:log()))
end

local function content(state)
  local run, all, note = state.run, {}, {}
  local alone = #run.contenders == 1
  local function add(series, contender, name, color)
    if series then
      series.name = alone and name
        or contender.label:gsub(" degree", "") .. " " .. name:match("%S+")
      series.color, all[#all + 1] = alone and color or contender.color, series
      local slope = (alone or not series.dashed) and rate(series)
      local pen = { color = style.rgb(series.color, "screen") }
      note[#note + 1] = slope and { (" %.2f"):format(slope), pen } or nil
    end
  end
  for position, contender in ipairs(run.contenders) do
    local series = curve(state, function(step)
      return run:errors(contender, state:outcome(position, step))
    end)
    add(
      series,
      contender,
      alone and run.second_error:gsub("interval ", "") or run.second_error,
      "blue"
    )
  end
  for position, contender in ipairs(run.contenders) do
    local series = curve(state, function(step)
      return state:outcome(position, step).model_errors
    end)
    if series and not alone then
      series.dashed, series.low, series.high = true, nil, nil
    end
    add(series, contender, "model error", "orange")
  end
  local sizes = state.sizes
  local options = { xlabel = "n", ylabel = "error", log = state.log and "xy" or nil }
  options.xlim = #sizes > 1 and { sizes[1], sizes[#sizes] } or nil
  return figure.new(all, options), note[1] and { { "rate", "muted" }, table.unpack(note) }
end

---@type Panel
return { rank = 1, title = "Convergence", content = content }
