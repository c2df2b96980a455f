-- Outputs that are the steps of one series, such as a time course.
local lists = require "sobolab.base.lists"
local result = require "sobolab.measures.result"
local text = require "sobolab.base.text"

local series = {}

local FEWEST_STEPS = 3

local function steps_by(names, pattern)
  local steps, frame = {}, nil
  for position, name in ipairs(names) do
    local before, digits, after = name:match(pattern)
    local step = tonumber(((digits or ""):gsub(",", ".")))
    frame = frame or step and before .. "\0" .. after
    if not step or frame ~= before .. "\0" .. after or step == steps[names[position - 1]] then
      return nil
    end
    steps[name] = step
  end
  return steps
end

---Each output's step, if their names differ only in one number: t0, t5, t10 or 0.1, 0.2, 0.3.
---@param names string[]
---@return table<string, number>?
function series.steps(names)
  return #names >= FEWEST_STEPS
      and (steps_by(names, "^(%s*)(%-?[%d.,]+[eE]?[-+]?%d*)(%s*)$") or steps_by(
        names,
        "^(.-)(%d+[.,]?%d*)(%D*)$"
      ))
    or nil
end

local function weighted_mean(steps, kind, whole)
  local mean = {}
  for _, part in ipairs { "value", "low", "high" } do
    mean[part] = kind[part]
      and lists.map(kind[part], function(_, position)
        local sum = 0
        for _, step in ipairs(steps) do
          sum = sum + step.variance / whole * result.measure(step, kind.key)[part][position]
        end
        return sum
      end)
  end
  return mean
end

---The steps' indices, each weighted by its output's variance (Gamboa, Janon, Klein and Lagnoux,
---2014). The ends of the intervals are averaged too, which errs on the wide side.
---@param steps Indices[]
---@return Indices?
function series.summary(steps)
  local first, whole, fields = steps[1], 0, {}
  for _, step in ipairs(steps) do
    if not (step.variance and step.first) or #step.names ~= #first.names then
      return nil
    end
    whole, fields.dependent = whole + step.variance, fields.dependent or step.dependent
  end
  local estimates = {}
  for _, kind in ipairs(first.measures) do
    estimates[kind.key] = weighted_mean(steps, kind, whole)
  end
  fields.names, fields.level, fields.variance, fields.by = first.names, first.level, whole, first.by
  fields.title = ("%s to %s%s"):format(
    first.output,
    steps[#steps].output,
    first.by and " where " .. first.by.text or ""
  )
  fields.method = text.count(#steps, "step") .. ", weighted by variance"
  return result.new(fields, estimates)
end

return series
