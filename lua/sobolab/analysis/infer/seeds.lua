-- When every point was run with the same seeds, the seeds are a sample too. The mean response then
-- errs by a smooth function: a random contrast of the seeds' own responses.
local seed = require "sobolab.base.seed"
local surrogate = require "sobolab.models.surrogate"
local training = require "sobolab.data.training"

local MOST_FITTED = 12 -- seeds; these stand for all

---@param rows Rows
---@param list Draw[] each gains that error
---@param chance Chance
---@param start integer the seed
return function(rows, list, chance, start)
  local deviations, data, requests = rows.seed_deviations or {}, rows.data, {}
  local count = math.min(#deviations, MOST_FITTED)
  if count < 2 then
    return
  end
  for position = 1, count do
    requests[position] = {
      name = "chaos",
      data = training.new(data.inputs, data.x, deviations[position], data.name),
      options = { seed = seed.derive(start, position) },
    }
  end
  local scale = chance:studentising(count - 1) * math.sqrt(count / #deviations)
  local contrasts = chance:contrasts(count)
  for position, fitted in ipairs(surrogate.fit_all(requests)) do
    for number, draw in ipairs(list) do
      table.insert(
        draw.terms,
        { source = fitted, weight = scale[number] * contrasts[position][number] }
      )
    end
  end
end
