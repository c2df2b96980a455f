-- The errors as n grows: their mean and range over the replicates, and the fitted rate.
local arrays = require "sobolab.bind.array"
local figure = require "sobolab.figure.figure"
local lists = require "sobolab.base.lists"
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

-- Alone, a contender's two errors differ in colour. Among others, its model error is dashed.
local function lines(state)
  local run, seconds, models = state.run, {}, {}
  local alone = #run.contenders == 1
  for position, contender in ipairs(run.contenders) do
    local label = contender.label:gsub(" degree", "")
    local second = curve(state, function(step)
      return run:errors(contender, state:outcome(position, step))
    end)
    local model = curve(state, function(step)
      return state:outcome(position, step).model_errors
    end)
    if second then
      second.name, second.color = alone and run.second_error or label, contender.color
      seconds[#seconds + 1] = second
    end
    if model and alone then
      model.name, model.color = "model error", "orange"
    elseif model then
      model.name, model.color, model.dashed = label .. " model", contender.color, true
      model.low, model.high = nil, nil
    end
    models[#models + 1] = model
  end
  return lists.extend(seconds, models)
end

local function content(state)
  local all, sizes, note = lines(state), state.sizes, { { "rate", "muted" } }
  for _, series in ipairs(all) do
    local slope, pen =
      not series.dashed and rate(series), { color = style.rgb(series.color, "screen") }
    note[#note + 1] = slope and { (" %.2f"):format(slope), pen } or nil
  end
  local options = { xlabel = "n", ylabel = "error", log = state.log and "xy" or nil }
  options.xlim = #sizes > 1 and { sizes[1], sizes[#sizes] } or nil
  if (state.settings.replicates or 1) > 1 then
    options.caption = "Bands are the range of the replicates."
  end
  return all[1] and figure.new(all, options), note[2] and note
end

---@type Panel
return {
  rank = 1,
  compares = true,
  title = function(state)
    local alone = #state.run.contenders == 1
    return alone and "Convergence"
      or state.run.second_error:gsub("^%l", string.upper) .. ", model's dashed"
  end,
  content = content,
}
